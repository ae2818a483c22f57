#include "cli/commands.h"

int main(int argc, char** argv) {
  using namespace mien::cli;
  return run_program(argc, argv, "mien", "Emotional conversation for a robot, avatar or game character.",
                     {"mien chat", "mien classify \"I got the job!\"",
                      "mien say \"What a lovely surprise!\" --wav out.wav --frames out.csv",
                      "mien reply \"My dog died yesterday.\""},
                     [argv](Command program) {
                       add_chat(program);
                       add_classify(program);
                       add_say(program);
                       add_reply(program);
                       add_serve(program);
                       add_servo(program);
                       add_data(program);
                       add_train(program, argv);
                       add_eval(program);
                       add_info(program);
                     });
}
