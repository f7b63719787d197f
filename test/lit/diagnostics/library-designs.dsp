# A filter that cannot be designed says why.
# RUN: not dsp-opt %s 2>&1 | %check-diagnostics %s

def main() {
  # CHECK: :[[@LINE+1]]:3: error: firwin: 'numtaps' must be at least 1
  firwin(0, 0.5);
  # CHECK: :[[@LINE+1]]:3: error: firwin: the cutoff must be above 0, but is 0
  firwin(11, 0);
  # CHECK: :[[@LINE+1]]:3: error: firwin: the cutoff 4000 must be below the Nyquist frequency 4000
  firwin(11, 4000, fs = 8000);
  # CHECK: :[[@LINE+1]]:3: error: butter: the cutoff 3000 must be below the Nyquist frequency 1; for hertz, pass fs = ...
  butter(4, 3000);
  # CHECK: :[[@LINE+1]]:3: error: firwin: a filter that passes the Nyquist frequency, such as a high-pass, needs an odd number of taps: an even number like 10 forces a zero there
  firwin(10, 0.5, pass_zero = false);
  # CHECK: :[[@LINE+1]]:3: error: firwin: there must be at least one cutoff
  firwin(11, []);
  # CHECK: :[[@LINE+1]]:3: error: firwin: give 'fs' or 'nyq', not both
  firwin(11, 0.5, nyq = 1, fs = 2);
  # CHECK: :[[@LINE+1]]:3: error: firwin: 'pass_zero' must be a flag, "lowpass", "highpass", "bandpass" or "bandstop"
  firwin(11, 0.5, pass_zero = "notch");
  # CHECK: :[[@LINE+1]]:3: error: firwin: a band-pass or a band-stop has at least two cutoffs
  firwin(11, 0.5, pass_zero = "bandpass");
  # CHECK: :[[@LINE+1]]:3: error: firwin: a low-pass or a high-pass has one cutoff, not 2
  firwin(11, [0.2, 0.5], pass_zero = "lowpass");
  # CHECK: :[[@LINE+1]]:3: error: firwin: only the windows "kaiser", "tukey" and "gaussian" take a parameter
  firwin(11, 0.5, window = ("hann", 2));
  # CHECK: :[[@LINE+1]]:3: error: firwin: unknown window; there are "hamming", "hann", "blackman", "blackmanharris", "nuttall", "flattop", "bartlett", "triang", "cosine", "boxcar", ("kaiser", beta), ("tukey", alpha) and ("gaussian", std)
  firwin(11, 0.5, window = "round");
  # CHECK: :[[@LINE+1]]:3: error: lowPassFIRFilter: the length must be odd, not an even number like 10
  lowPassFIRFilter(1, 10);
}
