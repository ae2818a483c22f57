#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "base/error.h"
#include "support/temp_folder.h"

// Expects a mien::Error whose message holds `piece`.
#define EXPECT_ERROR(statement, piece) \
  EXPECT_THAT([&] { statement; }, testing::ThrowsMessage<mien::Error>(testing::HasSubstr(piece)))
