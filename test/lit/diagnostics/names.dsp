# An unknown name suggests the nearest one of its kind, if any is near.
# RUN: not dsp-opt %s 2>&1 | %check-diagnostics %s

let cutoff = 3000;
struct Band { low: f64, high: f64 }

def main(signal: f32[]) {
  # CHECK: :[[@LINE+1]]:9: error: unknown name 'singal'; did you mean 'signal'?
  print(singal);
  # CHECK: :[[@LINE+1]]:9: error: unknown name 'cutof'; did you mean 'cutoff'?
  print(cutof);
  # CHECK: :[[@LINE+1]]:9: error: unknown name 'True'; did you mean 'true'?
  print(True);
  # CHECK: :[[@LINE+1]]:9: error: unknown name 'hamming'; the function of that name is called as hamming(...)
  print(hamming);
  # CHECK: :[[@LINE+1]]:9: error: unknown name 'xylophone'
  print(xylophone);
  # CHECK: :[[@LINE+1]]:9: error: unknown function 'firwn'; did you mean 'firwin'?
  print(firwn(3, 0.5));
  # CHECK: :[[@LINE+1]]:9: error: unknown function 'lenn'; did you mean 'len'?
  print(lenn(signal));
  # CHECK: :[[@LINE+1]]:9: error: unknown function 'xylophone'
  print(xylophone(signal));
  # CHECK: :[[@LINE+1]]:9: error: unknown function '_reverse'; did you mean 'reverse'?
  print(_reverse(signal));
  # CHECK: :[[@LINE+1]]:10: error: unknown type 'f33'; did you mean 'f32'?
  var a: f33;
  # CHECK: :[[@LINE+1]]:9: error: unknown function 'int'; that type is called i64, and converting to it rounds unless you trunc()
  print(int(2.5));
  # CHECK: :[[@LINE+1]]:18: error: unknown name 'complex'; that type is called cf64
  print(zeros(3, complex));
  # CHECK: :[[@LINE+1]]:10: error: unknown type 'Bnad'; did you mean 'Band'?
  var b: Bnad;
  let band = Band(1, 2);
  # CHECK: :[[@LINE+1]]:14: error: there is no field 'hihg' in struct Band; did you mean 'high'?
  print(band.hihg);
  # CHECK: :[[@LINE+1]]:16: error: there is no field '2' in 2 values
  print((1, 2).2);
  # CHECK: :[[@LINE+1]]:19: error: 'firwin' has no parameter 'cutof'; did you mean 'cutoff'?
  print(firwin(3, cutof = 0.5));
}
