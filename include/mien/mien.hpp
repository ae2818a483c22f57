// Mien's C++ API. It needs C++17 and includes only the standard library.
//
//   mien::Classifier().classify("I got the job!").label;
//
//   mien::Conversation conversation;
//   mien::Performer performer({.play = true});
//   conversation.reply("My dog died yesterday.", performer);
//   performer.wait();
//
// Threads: any thread may call any method of any object, at the same time as others. The exceptions are that
// an object must outlive the calls on it, and that a callback must not wait for the object that called it.
// Weights are immutable, and all objects in a process that use a model share one copy of it.
//
// Errors: a wrong call, such as a number out of range, throws std::invalid_argument. Bad input and failures
// throw std::runtime_error. The message is one line that names the cause. The library never prints or exits,
// and leaves signal handling and the locale alone.
//
// All text is UTF-8.
#pragma once

#include "mien/api/classifier.hpp"
#include "mien/api/conversation.hpp"
#include "mien/api/library.hpp"
#include "mien/api/performer.hpp"

// These are the stable names. They are declared in mien::api, the only namespace that the library exports, so
// that none can share a symbol with a class of the engine behind them.
namespace mien {

using api::set_data_folder;
using api::set_program_folder;
using api::version;

using api::Affect;
using api::Classification;
using api::Classifier;
using api::ClassifierOptions;
using api::DrivingWord;

using api::Conversation;
using api::ConversationOptions;
using api::Reply;
using api::ReplyOptions;
using api::Turn;

using api::Audio;
using api::Channel;
using api::Clip;
using api::Frame;
using api::Heard;
using api::kFramesPerSecond;
using api::Performance;
using api::PerformanceOptions;
using api::Performer;
using api::PerformerOptions;
using api::read_audio_file;
using api::Sentence;

}  // namespace mien
