// NXP's PCA9685 on a Linux I2C bus.
#include "output/send/servos.h"

#ifdef __linux__
#include <fcntl.h>
#include <linux/i2c-dev.h>
#include <linux/i2c.h>
#include <sys/ioctl.h>

#include <array>
#include <cerrno>
#include <chrono>
#include <cmath>
#include <cstdint>
#include <thread>
#endif

namespace mien {
namespace {

#ifdef __linux__

using Bytes = std::vector<std::uint8_t>;

constexpr std::uint8_t kMode1 = 0x00;
constexpr std::uint8_t kFirstChannel = 0x06;  // four registers each: the count at which it goes on, and off
constexpr std::uint8_t kAllOffHigh = 0xFD;
constexpr std::uint8_t kPrescale = 0xFE;
constexpr std::uint8_t kSleep = 0x10;  // in kMode1
constexpr std::uint8_t kAutoIncrement = 0x20;
constexpr int kCounts = 4096;  // in a period; as a count, it means "always"

class Pca9685 final : public ServoBoard {
 public:
  explicit Pca9685(Url& url)
      : path_(url.place),
        address_(url.integer("address", 0x40, 0x40, 0x7F)),
        oscillator_(url.integer("oscillator", 25'000'000, 22'000'000, 28'000'000)),
        prescale_(std::lround(oscillator_ / kCounts / url.integer("frequency", 50, 40, 333)) - 1) {
    if (!path_.starts_with('/') && !path_.starts_with('.'))
      throw UsageError("name the bus, as in pca9685:///dev/i2c-1");
  }

  int channels() const override { return 16; }
  double resolution() const override { return 1e6 * (prescale_ + 1) / oscillator_; }

  void open() override {
    Descriptor bus = open_device(path_, "i2c");
    if (ioctl(bus.number(), I2C_SLAVE, static_cast<unsigned long>(address_)) != 0) {
      throw errno == EBUSY ? Error("a kernel driver has the address {:#x}", address_)
                           : Error("it is not an I2C bus");
    }
    // One byte is locked for each address, since other boards may share the bus.
    struct flock lock {
      .l_type = F_WRLCK, .l_whence = SEEK_SET, .l_start = address_, .l_len = 1
    };
    if (fcntl(bus.number(), F_OFD_SETLK, &lock) != 0) throw device_in_use();
    bus_ = std::move(bus);
    transfer({kMode1}, 1);
  }

  // A board that already runs as it should is left alone, so that its servos go on holding.
  void prepare() override {
    if (is_running() && transfer({kPrescale}, 1)[0] == prescale_) return;
    transfer({kAllOffHigh, kCounts >> 8});
    transfer({kMode1, kSleep | kAutoIncrement});  // the prescaler can only be set in sleep
    transfer({kPrescale, prescale_});
    transfer({kMode1, kAutoIncrement});
    std::this_thread::sleep_for(std::chrono::milliseconds(5));  // for the oscillator to start
  }

  void close() noexcept override { bus_ = {}; }

  std::optional<double> pulse(int channel) override {
    const Bytes bytes = transfer({first_register(channel)}, 4);
    const int on = bytes[0] | bytes[1] << 8;
    const int off = bytes[2] | bytes[3] << 8;
    return (on | off) & kCounts ? 0 : (off - on + kCounts) % kCounts * resolution();
  }

  void set_pulse(int channel, double pulse) override {
    const long off = pulse == 0 ? kCounts : std::lround(pulse / resolution());
    transfer(
        {first_register(channel), 0, 0, static_cast<std::uint8_t>(off), static_cast<std::uint8_t>(off >> 8)});
  }

  void check(int /*channel*/) override {
    if (!is_running()) throw Error("the board was reset, as by a dip in its power");
  }

 private:
  static std::uint8_t first_register(int channel) { return kFirstChannel + 4 * channel; }

  bool is_running() { return (transfer({kMode1}, 1)[0] & (kSleep | kAutoIncrement)) == kAutoIncrement; }

  // Writes a register's number and any values for it, then reads `count` bytes.
  Bytes transfer(Bytes written, std::uint16_t count = 0) {
    Bytes read(count);
    std::array<i2c_msg, 2> messages{
        {{address_, 0, static_cast<std::uint16_t>(written.size()), written.data()},
         {address_, I2C_M_RD, count, read.data()}}};
    i2c_rdwr_ioctl_data request{messages.data(), count == 0 ? 1U : 2U};
    if (ioctl(bus_.number(), I2C_RDWR, &request) < 0)
      throw Error("no board answers at the address {:#x}", address_);
    return read;
  }

  std::string path_;
  std::uint16_t address_;
  double oscillator_;  // hertz
  std::uint8_t prescale_;
  Descriptor bus_;
};

std::unique_ptr<ServoBoard> open_board(Url& url, const Report& /*report*/) {
  return std::make_unique<Pca9685>(url);
}

#else

std::unique_ptr<ServoBoard> open_board(Url& /*url*/, const Report& /*report*/) {
  throw Error("I2C needs Linux");
}

#endif

}  // namespace

extern const DestinationKind kPca9685Destination{
    .schemes = "pca9685", .example = "pca9685:///dev/i2c-1", .open_board = open_board};

}  // namespace mien
