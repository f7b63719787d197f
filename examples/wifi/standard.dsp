# What an 802.11a transmitter and receiver agree on (IEEE 802.11-2012, clause 18).

let longest_psdu = 4095;

# The table of rates, by column. A code is the first four bits of the SIGNAL field, lowest first.
let megabits = [6, 9, 12, 18, 24, 36, 48, 54];
let rate_codes = [11, 15, 10, 14, 9, 13, 8, 12];
let carrier_bits = [1, 1, 2, 2, 4, 4, 6, 6];

# Which of the encoder's bits are sent, at the rate in a row of the table.
def puncturing(row) {
  if megabits[row] == 48 { return [1, 1, 1, 0]; }
  if row % 2 == 1 { return [1, 1, 1, 0, 0, 1]; }
  return [1, 1];
}

# Where the interleaver puts each bit of a symbol that has `bits` on a carrier.
def interleaving(bits) {
  let n = 48 * bits;
  let s = maximum(bits // 2, 1);
  let i = n // 16 * (arange(n) % 16) + arange(n) // 16;
  return s * (i // s) + (i + n - 16 * i // n) % s;
}

# One period of what the scrambler adds to the data, from the seed of all ones.
let scrambling_sequence = lfsr(127, 127);

let data_carriers = concatenate((arange(-26, -21), arange(-20, -7), arange(-6, 0),
                                 arange(1, 7), arange(8, 21), arange(22, 27)));
let pilot_carriers = [-21, -7, 7, 21];
let pilot_values = [1, 1, 1, -1];

# The sign of the pilots in each symbol, from the SIGNAL symbol on.
let pilot_polarity = 1 - 2 * i64(scrambling_sequence);

# The long training symbol, by bins of its transform: carriers 0 to 26, and then -26 to -1.
let long_bins = [
  0, 1, -1, -1, 1, 1, -1, 1, -1, 1, -1, -1, -1, -1, -1, 1, 1, -1, -1, 1, -1, 1, -1, 1, 1, 1, 1,
  0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0,
  1, 1, -1, -1, 1, 1, -1, 1, -1, 1, 1, 1, 1, 1, 1, -1, -1, 1, 1, -1, 1, -1, 1, 1, 1, 1
];
