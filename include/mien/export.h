#pragma once

#define MIEN_API __attribute__((visibility("default")))
