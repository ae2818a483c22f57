// The Pololu Maestro's serial commands: section 5 of its user's guide.
#include <sys/file.h>
#include <sys/ioctl.h>
#include <termios.h>

#include <algorithm>
#include <cmath>
#include <initializer_list>
#include <map>

#include "output/send/servos.h"

namespace mien {
namespace {

enum Command { kSetTarget = 0x84, kSetSpeed = 0x87, kGetPosition = 0x90 };
constexpr int kFewestChannels = 6;  // the Micro Maestro's
constexpr int kPololuProtocol = 0xAA;
constexpr double kQuarter = 0.25;  // the board counts in quarters of a microsecond
constexpr double kAnswerSeconds = 0.5;

speed_t baud_rate(Url& url) {
  static const std::map<std::string, speed_t> kRates{
      {"9600", B9600}, {"19200", B19200}, {"38400", B38400}, {"57600", B57600}, {"115200", B115200}};
  return kRates.at(url.choice("baud", {"115200", "57600", "38400", "19200", "9600"}));
}

char crc7(std::string_view bytes) {
  unsigned crc = 0;
  for (const char byte : bytes) {
    crc ^= static_cast<unsigned char>(byte);
    for (int bit = 0; bit < 8; ++bit) crc = (crc & 1 ? crc ^ 0x91 : crc) >> 1;
  }
  return static_cast<char>(crc);
}

class Maestro final : public ServoBoard {
 public:
  Maestro(Url& url, Report report)
      : path_(url.place),
        report_(std::move(report)),
        baud_(baud_rate(url)),
        device_(url.integer("device", -1, 0, 127)),
        crc_(url.flag("crc")) {
    if (!path_.starts_with('/') && !path_.starts_with('.'))
      throw UsageError("name the port, as in maestro:///dev/ttyACM0");
  }
  ~Maestro() override { release_port(); }

  int channels() const override { return kServoChannels; }
  double resolution() const override { return kQuarter; }

  void open() override {
    Descriptor port = open_device(path_, "dialout");
    termios settings{};
    if (tcgetattr(port.number(), &settings) != 0) throw Error("it is not a serial port");
    if (flock(port.number(), LOCK_EX | LOCK_NB) != 0) throw device_in_use();
    cfmakeraw(&settings);
    settings.c_cflag = (settings.c_cflag | CLOCAL | CREAD) & ~(CRTSCTS | CSTOPB);
    settings.c_iflag &= ~IXOFF;
    cfsetspeed(&settings, baud_);
    if (tcsetattr(port.number(), TCSANOW, &settings) != 0) throw system_failure("cannot set up the port");
    ioctl(port.number(), TIOCEXCL);  // also keeps out programs that ask for no lock
    port_ = std::move(port);
  }

  // A board that has never answered may have no wire back, and is driven blind.
  void prepare() override {
    if (blind_) return;
    if (ask_position(0)) {
      answered_ = true;
      port_.read(1024, 0.03);  // answers that a stalled board still owed
    } else if (answered_) {
      throw no_answer();
    } else {
      blind_ = true;
      report_(
          "the Maestro does not answer; if nothing moves, set its serial mode to USB Dual Port and use its "
          "first port");
    }
  }

  void close() noexcept override { release_port(); }

  std::optional<double> pulse(int channel) override {
    if (blind_) return std::nullopt;
    const std::optional<double> position = ask_position(channel);
    if (!position && channel >= kFewestChannels)
      throw Error("{}; does it have a channel {}?", no_answer().what(), channel);
    if (!position) throw no_answer();
    return position;
  }

  void set_pulse(int channel, double pulse) override {
    send_number(kSetTarget, channel, std::round(pulse / kQuarter));
  }

  // Its unit is a quarter in 10 ms, and 0 would mean no limit.
  void limit_speed(int channel, double microseconds_a_second) override {
    send_number(kSetSpeed, channel, std::max(std::ceil(microseconds_a_second / kQuarter / 100), 1.0));
  }

  void check(int channel) override { pulse(channel); }

 private:
  static Error no_answer() { return Error("the Maestro does not answer"); }

  void release_port() noexcept {
    if (!port_) return;
    if (stalled_) tcflush(port_.number(), TCOFLUSH);  // old targets must not be played later
    ioctl(port_.number(), TIOCNXCL);
    port_ = {};
    stalled_ = false;
  }

  void send(Command command, std::initializer_list<int> data) {
    std::string bytes;
    if (device_ >= 0) bytes = {static_cast<char>(kPololuProtocol), static_cast<char>(device_)};
    bytes += static_cast<char>(device_ >= 0 ? command & 0x7F : command);
    for (const int byte : data) bytes += static_cast<char>(byte);
    if (crc_) bytes += crc7(bytes);
    stalled_ = port_.write(bytes, kAnswerSeconds) < bytes.size();
    if (stalled_) throw Error("the port takes no more bytes");
  }

  void send_number(Command command, int channel, double number) {
    const int bits = static_cast<int>(std::min(number, 16383.0));
    send(command, {channel, bits & 0x7F, bits >> 7});
  }

  std::optional<double> ask_position(int channel) {
    tcflush(port_.number(), TCIFLUSH);
    send(kGetPosition, {channel});
    const std::string answer = port_.read(2, kAnswerSeconds);
    stalled_ = answer.size() < 2;
    if (stalled_) return std::nullopt;
    return kQuarter * (static_cast<unsigned char>(answer[0]) + 256 * static_cast<unsigned char>(answer[1]));
  }

  std::string path_;
  Report report_;
  speed_t baud_;
  int device_;  // negative for the compact protocol
  bool crc_;
  Descriptor port_;
  bool answered_ = false;
  bool blind_ = false;
  bool stalled_ = false;
};

std::unique_ptr<ServoBoard> open_board(Url& url, const Report& report) {
  return std::make_unique<Maestro>(url, report);
}

}  // namespace

extern const DestinationKind kMaestroDestination{
    .schemes = "maestro", .example = "maestro:///dev/ttyACM0", .open_board = open_board};

}  // namespace mien
