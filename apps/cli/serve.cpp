#include <atomic>
#include <chrono>
#include <cstdlib>
#include <iostream>
#include <memory>

#include "base/error.h"
#include "cli/commands.h"
#include "cli/replying.h"
#include "cli/stage.h"
#include "server/server.h"
#include "text/unicode.h"

namespace mien::cli {
namespace {

struct ServeOptions {
  server::ServerOptions network;
  server::GateOptions gate;
  std::string key_file;
  server::Allowances allowed;
  bool starts_in_reasoning = false;
  ReplyingOptions replying;
  StageOptions stage;
};

// Never from an argument, which every user of the machine can see.
std::string read_key(const std::string& file) {
  if (file.empty()) {
    const char* key = std::getenv("MIEN_API_KEY");
    return std::string(trimmed(key ? key : ""));
  }
  std::string key(trimmed(read_file(file, 4 << 10)));
  if (key.empty()) throw Error("{} is empty; it must hold the API key", file);
  return key;
}

// The first signal asks for a stop. One that comes a second or more later is left to the Stage, which brings
// the robot to rest and ends the program.
class StopRequest {
 public:
  bool take_signal() {
    const auto now = std::chrono::steady_clock::now();
    if (!made_.exchange(true)) first_ = now;
    return now - first_ < std::chrono::seconds(1);
  }
  bool made() const { return made_; }

 private:
  std::atomic<bool> made_ = false;
  std::chrono::steady_clock::time_point first_;
};

// A Show that gets the Stage's moments for as long as it lives.
class StagedShow : public server::Show {
 public:
  explicit StagedShow(Stage& stage) : Show(stage.performer(), stage.has_speaker()), stage_(stage) {
    stage.watch([this](const Moment& moment) { publish(moment); });
  }
  StagedShow(const StagedShow&) = delete;
  StagedShow& operator=(const StagedShow&) = delete;
  ~StagedShow() { stage_.watch({}); }

 private:
  Stage& stage_;
};

void serve(ServeOptions options) {
  server::Server server(options.network);
  options.gate.key = read_key(options.key_file);
  options.gate.on_network = !server.on_loopback();
  server::ApiOptions api_options{.responder = options.replying.for_responder(),
                                 .gate = server::Gate(options.gate),
                                 .emotion = options.replying.emotion,
                                 .candidates = options.replying.count,
                                 .opening = options.replying.conversation(),
                                 .starts_in_reasoning = options.starts_in_reasoning,
                                 .allowed = options.allowed};

  StopRequest stop;
  options.stage.watched_rig = server::kLiveRig;
  Stage stage(cast(options.stage, api_options.responder.character), api_options.responder.replier.classifier);
  stage.load_classifier();
  api_options.performer = stage.performer_options();
  StagedShow show(stage);
  server::Api api(std::move(api_options), show);
  stage.on_signal([&] { return stop.take_signal(); });
  stage.keep_alive();

  const std::string url = server.url();
  stage.results() << (options.stage.json ? JsonObject().add("url", url).text() : url) << std::endl;
  if (!options.gate.key.empty()) std::cerr << fmt::format("mien: open the page as {}/#key=YOUR-KEY\n", url);
  server.run(api, [&] {
    stage.check();
    return stop.made();
  });
  stage.finish();
}

}  // namespace

void add_serve(Command program) {
  const auto options = std::make_shared<ServeOptions>();
  Command command = program.subcommand(
      "serve", "Serve a face to talk to in the browser, and an HTTP API",
      {"mien serve", "mien serve --llm http://127.0.0.1:11434 --send vmc://127.0.0.1:39539",
       "mien serve --port 5100 --no-play  # for SillyTavern",
       "mien serve --host 0.0.0.0 --api-key-file key.txt --allow-origin https://example.com"});
  command
      .option("--host", options->network.host, "Where to listen; any address but loopback needs an API key")
      .value_name("ADDRESS");
  command.option("--port", options->network.port, "0 takes any free one").range(0, 65535).value_name("N");
  command
      .option("--api-key-file", options->key_file,
              "A file with the key that clients must send; or set MIEN_API_KEY")
      .value_name("FILE");
  command
      .option("--allow-origin", options->gate.origins,
              "Let the web pages of this origin call it; may be repeated")
      .value_name("ORIGIN");
  command
      .option("--allow-host", options->gate.hosts, "Another name by which it may be called; may be repeated")
      .value_name("NAME");
  command.option("--threads", options->network.threads, "For the network; 0 for one a core, up to 8")
      .range(0, 256)
      .value_name("N");
  command
      .option("--idle-timeout", options->allowed.idle_seconds,
              "How long a connection may be idle, or take to send a request")
      .range(0.1, 86400)
      .value_name("SECONDS");
  command.option("--max-conversations", options->allowed.conversations, "How many may be open at once")
      .range(1, 1e6)
      .value_name("N");
  command
      .option("--conversation-timeout", options->allowed.conversation_seconds,
              "How long an unused conversation is kept")
      .range(0.1, 1e9)
      .value_name("SECONDS");
  command
      .option("-n,--count", options->replying.count,
              "How many replies to write and rank for a conversation's turn")
      .range(1, 100)
      .value_name("N");
  command.flag("--starts-in-reasoning", options->starts_in_reasoning,
               "Say nothing before </think>, for a model that leaves out the opening tag");
  add_replying_options(command, options->replying);
  add_stage_options(command, options->stage);
  command.action([options] { serve(*options); });
}

}  // namespace mien::cli
