# Four equal stages between a source and a sum, for timing a graph without any files.

actor sawtooth() {
  out y: f32 rate 4096;
  var start = f32(0);
  fire {
    y = f32(arange(4096)) / 4096 + start;
    start = 1 - start;
  }
}

actor stage(cutoff) {
  in x: f32 rate 4096;
  out y: f32 rate 4096;
  let taps = f32(firwin(64, cutoff));
  fire { y = sin(fir(x, taps)); }
}

actor total() {
  in x: f32 rate 4096;
  var so_far = f32(0);
  fire { so_far = so_far + sum(x); }
}

graph main() {
  sawtooth() >>> stage(0.4) >>> stage(0.3) >>> stage(0.2) >>> stage(0.1) >>> total();
}
