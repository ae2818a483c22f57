#pragma once

#define MIEN_API __attribute__((visibility("default")))
#define MIEN_HIDDEN __attribute__((visibility("hidden")))
