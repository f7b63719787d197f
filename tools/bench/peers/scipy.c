// scipy, in a child process that takes its turns like any other peer. It times itself, so neither
// its start nor the transfer of the data counts. scipy_peer.py describes the exchange.
#include "tools/bench/peers/peers.h"
#include "tools/bench/process.h"
#include "tools/bench/report.h"

#include <stdlib.h>
#include <sys/socket.h>

static bool send_all(int socket, const void *data, size_t bytes) {
  return send(socket, data, bytes, MSG_NOSIGNAL) == (ssize_t)bytes;
}

static bool receive_all(int socket, void *data, size_t bytes) {
  return recv(socket, data, bytes, MSG_WAITALL) == (ssize_t)bytes;
}

static double seconds_per_run(const Contender *self, double duration) {
  int socket = *(const int *)self->state;
  double seconds = 0;
  if (!send_all(socket, &duration, sizeof duration) ||
      !receive_all(socket, &seconds, sizeof seconds)) {
    // Without its fastest rival, a row would flatter us.
    fail("scipy has stopped in the middle of a race");
    exit(EXIT_FAILURE);
  }
  return seconds;
}

// The result came when the process started.
static int run_nothing(Contender *self) {
  (void)self;
  return 0;
}

static Contender start_scipy(Scope *scope, const char *function, Signal input, Signal coefficients,
                             const char *integers) {
  const char *arguments =
      scope_format(scope, "%s %zu %zu %s %s", function, input.length, coefficients.length,
                   coefficients.element == F32 ? "float32" : "float64", integers);
  int *socket = scope_allocate(scope, 1, sizeof *socket);
  *socket = start_server(
      scope, with_words(scope, WORDS(BENCH_PYTHON, "tools/bench/peers/scipy_peer.py"), arguments));
  size_t length = 0;
  if (*socket >= 0 && send_all(*socket, input.data, bytes_of(input)) &&
      send_all(*socket, coefficients.data, bytes_of(coefficients)) &&
      receive_all(*socket, &length, sizeof length)) {
    Signal result = make_zeros(scope, length, F32);
    Contender contender = make_contender(SCIPY, run_nothing, socket, input, result);
    contender.seconds_per_run = seconds_per_run;
    if (receive_all(*socket, result.data, bytes_of(result)))
      return contender;
  }
  fail("scipy's %s gives no result", function);
  return (Contender){0};
}

Contender scipy_iir(Scope *scope, Signal input, Signal sections) {
  return start_scipy(scope, "sosfilt", input, sections, "");
}

Contender scipy_resampler(Scope *scope, Signal input, Signal taps, RateChange change) {
  return start_scipy(scope, "upfirdn", input, taps,
                     scope_format(scope, "%zu %zu", change.up, change.down));
}

Contender scipy_welch(Scope *scope, Signal input, size_t segment) {
  return start_scipy(scope, "welch", input, make_zeros(scope, 0, F32),
                     scope_format(scope, "%zu", segment));
}
