#include "server/outbox.h"

#include <gtest/gtest.h>

namespace mien::server {
namespace {

Message message(std::string text) { return std::make_shared<std::string>(std::move(text)); }

TEST(Outbox, KeepsTheEventsAndTheLatestFramesOfAListenerThatLags) {
  Outbox outbox([] {});
  outbox.add_event(message("start"));
  for (int frame = 0; frame < 1000; ++frame) outbox.add_frame(message(std::to_string(frame)));
  EXPECT_EQ(*outbox.take(), "start");
  for (int frame = 880; frame < 1000; ++frame) EXPECT_EQ(*outbox.take(), std::to_string(frame));
  EXPECT_EQ(outbox.take(), nullptr);
  EXPECT_FALSE(outbox.overflowed());
}

TEST(Outbox, GivesUpOnAListenerThatLeavesItsEventsUnread) {
  Outbox outbox([] {});
  const Message event = message(std::string(1000, 'a'));
  for (int count = 0; count < 2000; ++count) outbox.add_event(event);
  EXPECT_TRUE(outbox.overflowed());
  EXPECT_LT(event.use_count(), 1100);
}

TEST(Outbox, WakesItsReaderOnce) {
  int wakes = 0;
  Outbox outbox([&] { ++wakes; });
  EXPECT_EQ(outbox.take(), nullptr);
  outbox.add_frame(message("a"));
  outbox.add_event(message("b"));
  EXPECT_EQ(wakes, 1);
}

}  // namespace
}  // namespace mien::server
