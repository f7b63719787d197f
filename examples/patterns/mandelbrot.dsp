# The steps after which each point of a grid escapes from the Mandelbrot set, up to a limit.

def escape_count(re, im, limit) {
  var x = re;
  var y = im;
  var count = 0;
  while count < limit and x * x + y * y <= 4 {
    let next = x * x - y * y + re;
    y = 2 * x * y + im;
    x = next;
    count = count + 1;
  }
  return count;
}

def mandelbrot(res, ims, limit) { return map(|im| map(|re| escape_count(re, im, limit), res), ims); }

def escape_counts(res: f64[48], ims: f64[32], limit: i64 = 50) {
  return mandelbrot(res, ims, limit);
}
