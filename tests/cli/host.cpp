// A program that embeds the installed library, for test_embed.py.
#include <clocale>
#include <csignal>
#include <iostream>
#include <mien/mien.hpp>
#include <thread>

namespace {

std::string process_state() {
  std::string state = std::setlocale(LC_ALL, nullptr);
  sigset_t blocked;
  pthread_sigmask(SIG_BLOCK, nullptr, &blocked);
  for (int number = 1; number < 32; ++number) {
    struct sigaction action {};
    sigaction(number, nullptr, &action);
    state += action.sa_handler == SIG_DFL ? '-' : 'h';
    state += sigismember(&blocked, number) ? 'b' : '-';
  }
  return state;
}

// Uses every part, with a pipe whose reader goes away, and says whether the process is as it was.
void use_everything(const std::string& pipe) {
  const std::string before = process_state();
  mien::PerformerOptions options;
  options.play = true;
  options.send = {"jsonl:" + pipe};
  mien::Performer performer(options);
  const mien::Clip clip = performer.render("Café, naïve. 你好，世界。Привет 123.");
  mien::Conversation().reply("你好", performer);
  std::this_thread::sleep_for(std::chrono::milliseconds(500));
  std::cout << (process_state() == before ? "unchanged" : process_state()) << '\n'
            << clip.sentences.size() << '\n'
            << performer.why_silent() << '\n';
}

// Interrupts the first reply at its first piece, and then asks again.
void interrupt_llm(const std::string& url) {
  mien::ConversationOptions options;
  options.character = "plain";
  options.llm_url = url;
  mien::Conversation conversation(options);
  std::thread interrupter;
  mien::ReplyOptions streaming;
  streaming.on_text = [&](std::string_view piece) {
    std::cout << piece << '|';
    if (!interrupter.joinable()) interrupter = std::thread([&] { conversation.interrupt(); });
  };
  const mien::Reply first = conversation.reply("Tell me a story.", streaming);
  interrupter.join();
  std::cout << '\n' << first.interrupted << '\n' << conversation.reply("Stop.").text << '\n';
}

void use_folders(const std::string& data, const std::string& programs) {
  mien::set_data_folder(data);
  mien::set_program_folder(programs);
  std::cout << mien::Classifier().classify("Thank you so much!").label << '\n'
            << mien::Performer().why_silent();
}

}  // namespace

int main(int, char** argv) {
  const std::string job = argv[1];
  if (job == "everything") use_everything(argv[2]);
  if (job == "llm") interrupt_llm(argv[2]);
  if (job == "folders") use_folders(argv[2], argv[3]);
}
