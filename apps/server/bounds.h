#pragma once

#include <chrono>
#include <cstddef>

// docs/serving.md states these.
namespace mien::server {

constexpr std::size_t kMaxHeaderBytes = 16 << 10;
constexpr std::size_t kMaxBodyBytes = 2 << 20;
constexpr std::size_t kMaxChatBodyBytes = 16 << 20;  // a chat may hold pictures
constexpr std::size_t kMaxHeldBytes = 256 << 20;     // of all large requests and answers together
constexpr int kMaxNesting = 64;
constexpr std::size_t kMaxJsonValues = 200'000;
constexpr std::size_t kMaxBatch = 1024;  // texts to classify, or turns to answer
constexpr std::size_t kMaxExplained = 32;
constexpr int kMaxReplies = 20;

constexpr std::size_t kMaxPerformances = 64;
constexpr std::size_t kMaxPerformedBytes = 256 << 10;
constexpr std::size_t kMaxRenderedBytes = 16 << 10;
constexpr int kMaxRenderedSeconds = 300;
constexpr std::size_t kMaxActionBytes = 32 << 10;
constexpr int kMaxPreviewSeconds = 60;

constexpr std::size_t kMaxConnections = 10'000;
constexpr std::size_t kMaxListeners = 128;
constexpr std::size_t kMaxMessageBytes = 64 << 10;  // from a WebSocket
constexpr std::size_t kMaxQueuedJobs = 256;
constexpr std::size_t kMaxWaitingJobs = 128;

// For which requests in flight may go on after a stop.
constexpr std::chrono::seconds kGrace{30};

}  // namespace mien::server
