# The prices of European call and put options, by Black and Scholes.

let interest = 0.02;
let volatility = 0.3;

# The normal distribution function, within 7.5e-8: Abramowitz and Stegun, 26.2.17.
def normal_below(d) {
  let k = 1 / (1 + 0.2316419 * abs(d));
  let series = k * (0.319381530 + k * (-0.356563782 + k * (1.781477937 +
               k * (-1.821255978 + k * 1.330274429))));
  let tail = exp(-0.5 * d * d) / sqrt(2 * pi) * series;
  return where(d > 0, 1 - tail, tail);
}

def prices(spot, strike, years) {
  let spread = volatility * sqrt(years);
  let d = (log(spot / strike) + (interest + 0.5 * volatility^2) * years) / spread;
  let discounted = strike * exp(-interest * years);
  let call = spot * normal_below(d) - discounted * normal_below(d - spread);
  return call, call - spot + discounted;
}

def black_scholes(spot, strike, years) {
  return map(|option| prices(option.0, option.1, option.2), zip(spot, strike, years));
}

def option_prices(spot: f32[1000], strike: f32[1000], years: f32[1000]) {
  return black_scholes(spot, strike, years);
}
