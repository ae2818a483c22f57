// Answers each line of standard input aloud, and moves whatever the arguments name: robot
// vmc://127.0.0.1:39539
#include <iostream>
#include <mien/mien.hpp>

int main(int argc, char** argv) {
  try {
    mien::PerformerOptions options;
    options.play = true;
    options.keep_alive = true;
    options.send.assign(argv + 1, argv + argc);
    options.on_note = [](const std::string& note) { std::cerr << note << '\n'; };
    mien::Performer performer(options);
    mien::Conversation conversation;

    // A line that comes while the robot is talking interrupts it.
    for (std::string line; std::getline(std::cin, line);) {
      if (line.empty()) continue;
      const mien::Reply reply = conversation.reply(line, performer);
      std::cout << "(hears " << reply.heard << ") " << reply.text << std::endl;
    }
    performer.wait();
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
