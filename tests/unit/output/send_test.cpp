#include <algorithm>
#include <future>

#include "output/send/frame_text.h"
#include "output/send/pacer.h"
#include "output/send/receiver.h"
#include "support/helpers.h"

namespace mien {
namespace {

std::string endpoint_of(std::string_view text) {
  const Endpoint endpoint = Url::parse(text).endpoint(7);
  return fmt::format("{} {} {}", endpoint.host, endpoint.port, endpoint.path);
}

TEST(Url, PartsMayBeLeftOut) {
  EXPECT_EQ(endpoint_of("vmc"), "127.0.0.1 7 /");
  EXPECT_EQ(endpoint_of("VMC://:80?delay=1"), "127.0.0.1 80 /");
  EXPECT_EQ(endpoint_of("ros://robot.example/bridge"), "robot.example 7 /bridge");
  EXPECT_EQ(endpoint_of("vts://[::1]:8002/"), "::1 8002 /");
  EXPECT_EQ(Url::parse("maestro:///dev/a%20b").place, "/dev/a b");
  EXPECT_EQ(Url::parse("out/12:30 100%.CSV").place, "out/12:30 100%.CSV");
}

TEST(Url, AFilesEndingTellsItsKind) {
  EXPECT_EQ(kind_of(Url::parse("out/12:30 100%.CSV")).example, "csv:FILE");
  EXPECT_EQ(kind_of(Url::parse("file:face.json")).example, "json:FILE");
  EXPECT_EQ(kind_of(Url::parse("-")).example, "jsonl:PIPE");
  EXPECT_EQ(kind_of(Url::of_file("face.ndjson")).example, "jsonl:PIPE");
  EXPECT_EQ(kind_of(Url::of_file("face.vmc")).example, "csv:FILE");
  EXPECT_ERROR(kind_of(Url::parse("face.vmc")), "no such kind");
}

TEST(Url, MistakesAreNamed) {
  EXPECT_ERROR(endpoint_of("vmc://host:99999"), "the port must be from 1 to 65535");
  EXPECT_ERROR(endpoint_of("vmc://39539"), "write vmc://127.0.0.1:39539");
  EXPECT_ERROR(endpoint_of("ros://me:secret@host"), "no user name");
  EXPECT_ERROR(Url::parse("vmc://?rig"), "write rig=VALUE");
  EXPECT_ERROR(Url::parse("x:?address=0x80").integer("address", 0, 0, 127), "from 0 to 127");
}

TEST(FrameText, NumbersKeepTheirDecimals) {
  std::string text;
  for (const double value : {0.0, -0.005, 12.5, -1e6}) append_number(value, 3, text += ' ');
  append_number(-7, 0, text += ' ');
  EXPECT_EQ(text, " 0.000 -0.005 12.500 -1000000.000 -7");
}

TEST(Pacer, DelaysFramesSkipsLateOnesAndEndsAtRest) {
  using namespace std::chrono_literals;
  using enum Pacer::Turn::Kind;
  Pacer pacer({.channels = {{.name = "jaw", .max = 100, .speed = 600}}}, 0.1, true);
  const Pacer::Clock::time_point start(1h);
  pacer.resume({0}, start);
  for (const double value : {1, 2, 30}) pacer.add({.values = {value}}, start);
  EXPECT_EQ(pacer.next(start, false).until, start + 100ms);
  EXPECT_EQ(pacer.next(start + 200ms, false).skipped, 2U);
  EXPECT_EQ(pacer.pose().values[0], 10);
  EXPECT_EQ(pacer.next(start + 220ms, true).kind, show);
  EXPECT_EQ(pacer.pose().values[0], 0);
  EXPECT_EQ(pacer.next(start + 220ms, true).kind, end);
}

// It hangs in its third frame until it is let go, and fails in its sixth.
class BadReceiver final : public Receiver {
 public:
  BadReceiver(std::vector<double>& seen, std::future<void> let_go, std::promise<void>& arrived)
      : Receiver({.moves_hardware = true, .must_wake = true}),
        seen_(seen),
        let_go_(std::move(let_go)),
        arrived_(arrived) {}

  bool connect(std::vector<double>& /*shown*/) override { return true; }
  void drop() noexcept override {}
  void show(const Pose& pose) override {
    if (++calls_ == 3) let_go_.wait();
    if (calls_ == 6) throw Error("unplugged");
    seen_.push_back(pose.values[0]);
    if (std::ranges::count(seen_, 100) == 1 && seen_.back() == 100) arrived_.set_value();
  }

 private:
  std::vector<double>& seen_;
  std::future<void> let_go_;
  std::promise<void>& arrived_;
  int calls_ = 0;
};

TEST(Live, KeepsTheSpeedThroughAHangAndAFailureAndEndsAtRest) {
  const Rig rig{.channels = {{.name = "jaw", .max = 100, .speed = 600}}};
  Url url;
  std::vector<double> seen{0};
  std::vector<std::string> reports;
  std::promise<void> let_go;
  std::promise<void> arrived;
  {
    const auto live = open_live({url, rig, 0, [&](const std::string& line) { reports.push_back(line); }},
                                std::make_unique<BadReceiver>(seen, let_go.get_future(), arrived));
    live->start();
    live->await_start();
    for (int frame = 0; frame < 100'000; ++frame) live->send({.values = {100}});
    let_go.set_value();
    arrived.get_future().wait();
  }  // broken off, far from rest
  EXPECT_EQ(seen.back(), 0);
  for (std::size_t at = 1; at < seen.size(); ++at) EXPECT_LE(std::abs(seen[at] - seen[at - 1]), 10);
  EXPECT_THAT(reports, testing::IsSupersetOf({"unplugged; going on, and trying again", "connected"}));
}

}  // namespace
}  // namespace mien
