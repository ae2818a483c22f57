#pragma once

#include "cli/command.h"

namespace mien::cli {

// Each adds one subcommand to the program.
void add_chat(Command program);
void add_classify(Command program);
void add_say(Command program);
void add_serve(Command program);
void add_servo(Command program);
void add_reply(Command program);
void add_data(Command program);
void add_train(Command program, char** argv);  // hands `argv` on to the trainer
void add_eval(Command program);
void add_info(Command program);

}  // namespace mien::cli
