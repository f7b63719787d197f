// Repeats system calls that were interrupted or did only part of their work.
#include "lib/files/bytes.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

int64_t dsp_file_read_bytes(const DspFile *file, void *bytes, size_t size) {
  size_t done = 0;
  while (done < size) {
    ssize_t count = read(file->descriptor, (char *)bytes + done, size - done);
    if (count == 0)
      break;
    if (count > 0) {
      done += (size_t)count;
    } else if (errno != EINTR) {
      DSP_REPORT_ERROR(file->subject, "cannot read: %s", strerror(errno));
      return -1;
    }
  }
  return (int64_t)done;
}

bool dsp_file_write_bytes(DspFile *file, const void *bytes, size_t size) {
  size_t done = 0;
  while (done < size && !file->is_abandoned) {
    ssize_t count = write(file->descriptor, (const char *)bytes + done, size - done);
    if (count >= 0)
      done += (size_t)count;
    else if (errno == EPIPE)
      file->is_abandoned = true;
    else if (errno != EINTR)
      return DSP_FAILURE(file->subject, "cannot write: %s", strerror(errno));
  }
  return true;
}

bool dsp_file_write_samples(DspFile *file, const void *samples, int64_t count) {
  return dsp_file_write_bytes(file, samples, (size_t)count * dsp_encoding_size(file->encoding));
}

int64_t dsp_file_bytes_left(const DspFile *file) {
  struct stat status;
  if (fstat(file->descriptor, &status) != 0 || !S_ISREG(status.st_mode))
    return DSP_DYNAMIC;
  return status.st_size - lseek(file->descriptor, 0, SEEK_CUR);
}

int64_t dsp_file_await_samples(const DspFile *file) {
  struct pollfd readable = {.fd = file->descriptor, .events = POLLIN};
  int bytes = 0;
  if (dsp_file_bytes_left(file) != DSP_DYNAMIC || poll(&readable, 1, -1) < 0 ||
      (readable.revents & POLLHUP) || ioctl(file->descriptor, FIONREAD, &bytes) != 0)
    return INT64_MAX;
  return bytes / (int64_t)file->stored_size;
}

bool dsp_file_make_seekable(DspFile *file) {
  if (dsp_file_bytes_left(file) != DSP_DYNAMIC)
    return true;
  DspFile copy = {.subject = file->subject, .descriptor = dsp_scratch_open(file->subject)};
  if (copy.descriptor < 0)
    return false;
  char bytes[1 << 16];
  bool ok = true;
  for (int64_t size = sizeof bytes; ok && size == sizeof bytes;) {
    size = dsp_file_read_bytes(file, bytes, sizeof bytes);
    ok = size >= 0 && dsp_file_write_bytes(&copy, bytes, (size_t)size);
  }
  close(file->descriptor);
  file->descriptor = copy.descriptor;
  lseek(file->descriptor, 0, SEEK_SET);
  return ok;
}

bool dsp_file_can_rewind(const DspFile *file) {
  return lseek(file->descriptor, 0, SEEK_CUR) == 0 &&
         !(fcntl(file->descriptor, F_GETFL) & O_APPEND);
}

int dsp_descriptor_copy(int descriptor, const DspSubject *subject) {
  int copy = fcntl(descriptor, F_DUPFD_CLOEXEC, 0);
  if (copy < 0)
    DSP_REPORT_ERROR(subject, "cannot open: %s", strerror(errno));
  return copy;
}
