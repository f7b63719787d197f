"""The steps of a signal chain, by the optimisation that each invites or nearly does.

A step is the body of a function of a signal `a`, whose real part is `r`. It may use these values,
which are known only at run time: taps `h`, a gain `g`, a cutoff `w` and a count `k` from 1 to 3.
A row starts with a step on which the optimisation fires, and mostly goes on with a near miss. More
of those come from holes that must agree for a theorem to hold, but are filled apart.

Every step is continuous and keeps values near 1, so it adds little rounding and magnifies none.
"""

PARAMETERS = "h, g, w, k"


def dyadic(rng, count):
    return [rng.randint(-8, 8) / 2**(count.bit_length() + 2) for _ in range(count)]


def mirrored(rng):
    """Taps that are symmetric or antisymmetric, or that miss it by one tap."""
    half, sign = dyadic(rng, rng.choice([1, 2, 3, 4, 9])), rng.choice([1, -1])
    taps = half + rng.choice([[], [0.0], [0.25]]) + [sign * tap for tap in reversed(half)]
    taps[rng.randrange(len(taps))] += rng.choice([0, 0, 0, 0.01])
    return taps


RULES = {
    "digit": (0, 1, 2, 3, 5, 9),
    "factor": (1, 2, 2, 3, 4),
    "few": (3, 4, 5, 8, 9, 16),
    "many": (24, 32, 40, 47, 64, 96, 129),
    "most": (24, 77, 100, 101, 128, 150),
    "points": (1, 2, 4, 6, 8, 12, 15, 16, 17, 32),
    "gain": ("g", "g", "0.5", "-1.25", "(1 / g)"),
    "cutoff": ("w", 0.25, 0.4, 0.6),
    "any": lambda rng: dyadic(rng, rng.choice([1, 2, 3, 4, 5, 7, 12])),
    "mirrored": mirrored,
    "window": ("hamming", "hann", "blackman", "bartlett", "triang", "cosine"),
    "shape": ("<window>(<few>)", "<window>(<few>, sym = false)", 'get_window("hann", <few>)',
              "(<window1>(<few>) * <window2>(<few>))", "<window>(<few> + 2)[:<few>]",
              "(<window>(<few>) - reverse(<window>(<few>, sym = false)))"),
    "design": ("firwin(<few>, <cutoff>)", "firwin(2 * <few> + 1, <cutoff>, pass_zero = false)",
               "lowPassFIRFilter(<cutoff>, 2 * <few> + 1) * <window>(2 * <few> + 1)",
               "highPassFIRFilter(w, 2 * <few> + 1) * <window>(2 * <few> + 1, sym = false)",
               "lowPassFIRFilter(w, 9) * <window>(11)[<bit>:][:9]",
               "w * <shape> / 8", "sinc(w * (arange(<few>) - (<few> - <bit>) / 2)) / 4"),
    "bit": (0, 1),
    "taps": ("<any>", "<any>", "<any>", "<mirrored>", "h", "h", "firwin(<few>, 0.3)",
             "(<any> * (0.6 - 0.8j))"),
    "long": ("firwin(<many>, <cutoff>)", "(sin(arange(<many>)^2) / <many> * 2)"),
    "filter": ("fir", "fir", "convolve"),
    "mode": ('"full"', '"same"', '"valid"'),
    "norm": ("none", "none", "none", '"ortho"'),
    "forward": ("fft", "fft", "fft", "ifft"),
    "z": ("(a * (0.6 + 0.8j))", "complex(r, delay(r, 1))"),
    "s": ("a", "a", "r", "<z>"),
    "other": ("delay(r, <digit>)", "tanh(r)", "(0.5 - r)"),
    "same": ("a", "a", "a", "<other>"),
    "sos": ('butter(<order>, <fixed>, output = "sos")',
            'cheby1(<order>, 1, <fixed>, output = "sos")',
            'butter(2, [0.2, 0.6], "bandpass", output = "sos")',
            "[[1, 0.5, 0.25, 1, -w, 0.25]] / [2, 2, 2, 1, 1, 1]"),
    "order": (1, 2, 3, 4),
    "fixed": (0.25, 0.4, 0.6),
    "recursion": ("sosfilt(<sos>, a)", "lfilter(<any>, [1, -w], a) / 2",
                  "lfilter(h, [2, 0.5, w], a)",
                  "lfilter([0.5], [1, -0.5, 0.25, 0.125], a)", "lfilter([0.5], [1, 0.5j], a)",
                  "lfilter([0.5, 0.25], [1, -0.5], a, zi = [g]).0"),
    "adapted": ("lms(tanh(r), <other>, 0.02, <few>)",
                "lms(a / (1 + abs(a)), delay(a, 1), w / 20, 4)", "lms(tanh(r), r, 0.005, <many>)"),
    "phase": ("(0.01 * arange(len(a)))", "(w / 50 * arange(len(a)) + g)",
              "(1 - arange(len(a)) / 128)", "<real>(arange(len(a)) / 128)",
              "((arange(len(a)) / 2048)^2)"),
    "place": ("<digit>", "<many>", "k"),
    "part": ("[<place1>:][:<place2>]", "[:<place>]", "[<place>:]", "[-<few>:]",
             "[<digit>:<many>:3]", "[<many>:<digit>:-2]"),
    "energy": ("abs(X)^2", "real(X)^2 + imag(X)^2", "square(X.imag) + X.real * X.real",
               "real(X * conj(X))", "abs(X) * abs(X)", "real(X)^2 + real(X)^2", "real(X * X)",
               "real(X)^2 - imag(X)^2", "abs(X[1:])^2", "X.real^2 + imag(fft(<other>, len(X)))^2",
               "abs(X)"),
    "row": ("[0.5, -1]", "[1, w, -0.5]", "(arange(<few>) / <few>^2)"),
    "channels": ("fir(m, <taps>)", "sosfilt(<sos>, m, axis = <bit>)", "delay(m, <digit>)",
                 "downsample(fir(m, <any>), <factor>)", "upsample(m, <factor>)",
                 "lfilter(<any>, [2, w], m, axis = <bit>)", "m - mean(m, axis = 1)[:, none]",
                 "resample_poly(m, <factor1>, <factor2>)", "fft(m, <points>) / 4"),
    "test": ("i % <few> != <bit>", "i % 3 < k", "i + <digit> < len(a)", "i > <many>", "g > 1"),
    "sample": ("a[i]", "y[i - 1]", "y[i - <factor> // 2]", "a[i - i % 3]", "a[0]", "a[i - 3]",
               "a[minimum(i + <digit>, len(a) - 1)]", "a[i - clip(k, 0, 3)]"),
    "padding": ('"edge"', '"reflect"', '"symmetric"', '"constant"'),
    "count": ("(len(a) + 1)",),
    "root": ("sqrt(len(a) + 1)",),
}

CAUSAL_STEPS = {
    "symmetric-design": ["fir(a, firwin(<few>, w))", "<filter>(a, <design>)",
                         "fir(<other>, <design>)"],
    "symmetric-fir": ["<filter>(a, <window>(<few>) / 8)", "<filter>(a, <mirrored>)",
                      "fir(a, <shape> / 8)", "fir(a, h + reverse(h))",
                      "fir(a, h - reverse(h))", 'convolve(a, <mirrored>, "same")'],
    "lms-gain": ["<gain> * <adapted>", "tanh(r) * <adapted>", "<adapted> / g", "<adapted> + g",
                 "let y = <adapted>; g * y - delay(y, 1)", "0.5 * (g * <adapted>)",
                 "1j * <adapted>"],
    "resample-pair": ["downsample(upsample(a, <factor1> * <factor2>), <factor2>)",
                      "downsample(upsample(a, 3), 2)",
                      "downsample(upsample(a, <factor1>), <factor2>)",
                      "upsample(downsample(a, <factor1>), <factor2>)",
                      "upsample(a, <factor>)[<bit>::<factor>]"],
    "filter-merge": ["fir(fir(a, <any1>), <any2>)", "fir(a, <any1>) + fir(tanh(r), <any2>)",
                     "fir(a, <taps1>) - <gain> * fir(<same>, <taps2>)",
                     "<gain> * <filter>(a, <taps>)",
                     "<filter1>(<filter2>(a, <taps1>), <taps2>)", "fir(<gain> * a, <taps>)",
                     "convolve(a, <taps>) + convolve(<same>, reverse(<taps>)) / 2",
                     "fir(a, <taps1>) + fir(delay(a, <digit>), <taps2>)",
                     "fir(delay(fir(a, <taps1>), <digit>), <taps2>)", "a - fir(a, <taps>)",
                     "let y = fir(a, <taps1>); y + fir(y, <taps2>)",
                     'convolve(convolve(a, <taps1>, "same"), <taps2>, "same")',
                     'convolve(a, <taps1>, "same") + fir(a, <taps2>)',
                     "(fir(a, <any1>) + g * fir(a, <any2>) - fir(a, <mirrored>)) / 2"],
    "polyphase": ["downsample(fir(a, <any>), 3)",
                  "let y = fir(a, <any>); downsample(y, 2) - delay(y, 1)[::2]",
                  "downsample(<filter>(a, <taps>), <factor>)",
                  "<filter>(upsample(a, <factor>), <taps>)",
                  "downsample(<filter>(upsample(a, <factor1>), <taps>), <factor2>)",
                  "downsample(<gain> * fir(a, <long>), <factor>)",
                  "abs(<filter>(a, <taps>))[<digit>::<factor>]",
                  "fir(delay(upsample(a, <factor>), <digit>), <taps>)",
                  "fir(upsample(a, <factor>) + 0.5, <taps>)",
                  "let y = fir(a, <taps>); y[::<factor>] - delay(y, 1)[::<factor>]",
                  "resample_poly(a, <factor1>, <factor2>)",
                  "upfirdn(<taps>, a, <factor1>, <factor2>)"],
    "fast-convolution": ["fir(a, firwin(129, w))", "<filter>(a, <long>)",
                         'convolve(a, <long>, "same")'],
    "fast-fir": ["<filter>(a, sin(arange(<most>)^2) / <most> * 2)"],
    "block-recursion": ["sosfilt(<sos>, a)", "lfilter([0.5], [1, 0.5j], a)", "<recursion>",
                        "<recursion>"],
    "oscillator": ["a * cos(0.01 * arange(len(a)))", "a / (2 + sin(<phase>))", "a * cos(<phase>)",
                   "a * exp(1j * <phase>)", "a + sin(<phase>) - cos(<phase>)"],
    "loop-fusion": ["a - 0.5 * <other>", "a * cos(r)", "a / (1 + r^2)", "maximum(r, <other>)",
                    "exp(-abs(a))", "clip(r, -w, g)", "arctan2(r, 2 + abs(a))", "log(1 + abs(a)^2)",
                    "conj(<s>)", "a[<digit>:]", "a[:-<factor>]", "a[<digit>::<factor>]",
                    "diff(a) / 2",
                    "delay(a, <many>)", "pad(a, (<digit1>, <digit2>))", "repeat(a, <factor>)",
                    "a[1:] * tanh(r[:-1])", "concatenate((h, a))", "upsample(a, <factor>)"],
    "map-fusion": ["map(|v| v * g, map(|v| v - w, a))", "map(|p| p.0 - w * p.1, zip(a, <other>))",
                   "scan(|s, v| 0.5 * s + 0.5 * v, 0, a)", "map(max, slide(<few>, <factor>, r))",
                   "map(|u| sum(u * h), slide(len(h), <factor>, a))",
                   "map(|u| reduce(|s, v| (s + v) / 2, 0, u), slide(<few>, <factor>, a))"],
    "coalesce": ["var y = a; for i in <few>..len(a) { y[i] = (y[i] + y[i - <few>]) / 2; } y",
                 "var y = r; var level = 0.0; for i in 0..len(a) "
                 "{ level = maximum(w * level, abs(r[i])); y[i] = level; } y",
                 "var y = a; for i in 0..len(a) "
                 "{ if i + <digit> < len(a) { y[i] = a[i + <digit>]; } } y",
                 "var y = a; for b in 0..len(a) // <few> { y[<few> * b:<few> * b + <few>] = "
                 "reverse(a[<few> * b:<few> * b + <few>]); } y",
                 "var y = a; for i in <digit1>..len(a) - <digit2> { if i >= <few> and <test> "
                 "{ y[i] = (<sample1> - <sample2>) / 2; } } y",
                 "var y = zeros_like(a); var s = zeros(4, dtype = a.dtype); for i in 0..len(a) "
                 "{ s[i % 4] = a[i]; if <test> { s = reverse(s); } y[i] = s[<bit>] - w * s[3]; } y",
                 "var y = zeros(len(a) // <factor>, dtype = a.dtype); for i in 0..len(y) "
                 "{ y[i] = sum(a[maximum(<factor> * i - <digit>, 0):<factor> * i + 4]) / 8; } y",
                 "var y = upsample(a, 2); for i in 0..len(a) "
                 "{ if <test> { y[2 * i + 1] = a[i] - a[0]; } } y",
                 "medfilt(r, 3)",
                 "sum(abs(rfft(slide(<few>, <factor> + 2, r))), axis = 1) / <few>^1.5"],
    # Several channels, and more of the library.
    "vectorize": ["let m = a[:, none] * <row>; sum(<channels>, axis = 1) / 4",
                  "let m = slide(<few>, <factor>, a); (<channels>)[:, -1]",
                  "let m = r[:, none] + <row>; max(real(<channels>), axis = 1) / 2",
                  "slide(len(h), <factor>, a) @ h", "cumsum(diff(a, prepend = 0))",
                  "correlate(a, <taps>, <mode>)", "fftconvolve(a, <taps>)",
                  'pad(pad(a, (0, 1)), (<digit1>, <digit2>), <padding>)',
                  "nlms(tanh(r), <other>, 0.1, <few>, eps = 1)", "polyval(h, tanh(r))",
                  "interp(r, [-1, 0, 0.5, 2], [0.5, 0, 0.5, 1])", "hypot(r, <other>)",
                  'decimate(a, <factor> + 1, ftype = "fir")'],
}

NONCAUSAL_STEPS = {
    "autocorrelation": ["let u = r[:<many>]; convolve(reverse(u), u) / <many>",
                        "let u = <z>[:<many>]; convolve(u, reverse(u)) / <many>",
                        "let u = <s>[:<many>]; convolve(u, reverse(u)) / <many>",
                        "let u = r[:<many>]; convolve(u, reverse(u), <mode>) / <many>",
                        "let u = <s>[:<many>]; correlate(u, u) / <many>",
                        "let u = r[:<many>]; <filter>(u, reverse(<other>[:<many>])) / <many>",
                        "let u = r[:<many>]; var v = u; v[:1] = g; "
                        "convolve(u, reverse(v)) / <many>",
                        "let u = r[:<many>]; convolve(u, u) / <many>"],
    "dft-symmetry": ["fft(r) / <root>", "fft(<s>) / <root>",
                     "<forward>(r, <points>, norm = <norm>) / <points>",
                     "imag(fft(r + reverse(r))) / <root>", "fft(r * 1j) / <root>", "hilbert(r)",
                     'ravel(fft(slide(<few>, <many>, r), axis = <bit>, norm = "ortho"))',
                     'dct(r[:<many>], n = <points>, norm = "ortho")'],
    "parseval": ["a + sum(abs(fft(a))^2) / <count>^2", "a + sum(abs(rfft(r))^2) / <count>^2",
                 "let X = <forward>(<s>, norm = <norm>); a + sum(<energy>) / <count>^2",
                 "let X = fft(<s>); a + sum(<energy>) / <count>^2",
                 "let X = fft(<s>, <points>); a + sum(<energy>) / <points>^2",
                 "let X = rfft(r); a + sum(<energy>) / <count>^2",
                 "let X = fft(slide(<few>, <few>, a)); "
                 "sum(abs(X)^2, axis = <bit>) / <count> / <few>"],
    "dft-fusion": ["(fft1dreal(r) - g * fft1dimg(r)) / <root>",
                   "(real(fft(a)) + imag(<forward>(<same>, norm = <norm>))) / <root>",
                   "(fft(a, <points>) + fft(a, <points> + <bit>)[:<points>]) / <points>"],
    "inverse-pair": ["ifft(fft(<s>, norm = <norm>), norm = <norm>)", "rfft(irfft(<z>))",
                     'ifft(fft(a, norm = "ortho"), norm = <norm>)', "irfft(rfft(r), len(a))",
                     "fft(ifft(a))", "irfft(rfft(r))", "ifft(fft(a, <points1>), <points2>)",
                     "ifft(fft(a, <points>))", "irfft(rfft(r, <points>), <points> + <bit>)",
                     "fft(fft(a)) / <count>", "reverse(reverse(a))", "reverse(reverse(a)[<bit>:])",
                     "ravel(transpose(transpose(slide(<few>, <few>, a))))",
                     "ravel(ifft(fft(slide(4, 4, a), axis = <bit1>), axis = <bit2>)) / <root>"],
    "resample-pair": ["downsample(upsample(a, k), k)", "downsample(upsample(a, 2 * k), <factor>)"],
    "wiener-khinchin": ["let u = r[:<many>]; abs(fft(convolve(u, reverse(u)))) / <many>^2",
                        "let u = <s>[:<many>]; abs(fft(convolve(u, reverse(u)))) / <many>^2",
                        "let u = r[:<many>]; abs(fft(correlate(u, u), norm = <norm>) / <many>^2)",
                        "let u = r[:<many>]; abs(fft(correlate(u, u)))^2 / <many>^4",
                        "let u = r[:<many>]; real(fft(convolve(u, reverse(u)))) / <many>^2",
                        "let u = r[:<many>]; abs(fft(correlate(u, u), <points>)) / <many>^2"],
    "demand": ["fir(a, <taps>)[<digit>:<few> + 9]", "a + sum(fft(a, 64)[3:33]) / 64^2",
               "<filter>(a, <taps>)<part>", "convolve(a, <taps>, <mode>)<part>",
               "(<recursion>)<part>",
               "fft(<s>)[<digit>:][:<factor>] / <root>", "rfft(r)<part> / <root>",
               "resample_poly(a, <factor1>, <factor2>)<part>", "<adapted><part>",
               "a + fft(a, 64)[<digit>] / 64", "a + fir(pad(a, (0, 10)), <taps>)[<digit>]",
               "let y = fir(a, <taps>); concatenate((y<part1>, y<part2>))"],
    "polyphase": ["downsample(fir(a, <taps>), k)", "fir(upsample(a, k), <taps>)",
                  "convolve(upsample(a, <factor1>), <taps>, <mode>)[<digit>::<factor2>]"],
    "tile-fusion": ["a - sum(fir(fir(a, <taps>) * w, h)) / <count>",
                    "a / (1 + sum(abs(<recursion>)^2) / <count>)"],
    "loop-fusion": ["reverse(a)", "a - sum(a) / <count>", "roll(a, <place>)", "delay(a, k)",
                    "a + reverse(<other>)", "a<part>", "fftshift(a)", "sort(r)",
                    "var y = a; y[<digit>::<factor>] = g; y", "var y = a; y[1:] = y[:-1]; y"],
    "vectorize": ["let m = slide(<few>, <many>, a); ravel(<channels>)",
                  "let m = slide(<many>, <many>, a[:700]).T; ravel((<channels>).T)",
                  "let m = slide(<few>, <few>, a); ravel(m.T @ m) / <count>",
                  'let m = slide(<few>, 9, pad(r, (0, 16))); '
                  'ravel(convolve2d(m, outer(<any1>, <any2>), "same"))',
                  'ravel(fft2(slide(4, 4, pad(a[:60], (4, 0))), norm = "ortho"))',
                  "filtfilt(<any>, [1, -0.25], pad(a, (0, 40)))",
                  "resample(pad(a[:<many>], (1, 0)), <points>)", "gradient(pad(a, (1, 1)))",
                  "welch(pad(r, (0, 16)), nperseg = <few>).1 / 2", "tile(a[:<few>], k)",
                  "real(istft(stft(pad(r, (0, 16)), nperseg = 8).2).1)",
                  "a[(arange(len(a)) * 7) % maximum(len(a), 1)]",
                  "savgol_filter(pad(r, (0, 7)), 7, <factor>)"],
}

STEPS = {name: CAUSAL_STEPS.get(name, []) + NONCAUSAL_STEPS.get(name, [])
         for name in CAUSAL_STEPS | NONCAUSAL_STEPS}

# These are not continuous, so they come first, while the signal is still exact.
CONVERSIONS = ["<real>(i16(r * 1024)) / 1024", "<real>(i8(r * 256) >> <factor>) / 64",
               "<real>(fir(i32(r * 64), [1, -2, 1])) / 256", "<real>(r > 0) - 0.5",
               "<real>(add_sat(u8(r * 256), u8(200)) % 7) / 4", "where(r > 0.25, a, 0)"]

# Statements that run the function <step> on `a` in some other way, and how often at most.
SURROUNDINGS = [
    ("var y = r; if g > 1 { y = real(<step>(a, h, g, w, k)); } y", 1),
    ("var y = r[:300]; for i in 1..k { y = real(<step>(y, h, g, w, i)); } y", 2),
    ("var y = r[:300]; for i in 0..2 { y = real(<step>(y, h, g, 0.25 + i / 4, k)); } y", 2),
    ("var y = r; while len(y) > 40 { y = real(<step>(y[:39], h, g, w, k))[:40]; } y", 1),
    ("iterate(2, |v| <step>(v, h, g, w, k), a[:300])", 2),
    ("join(map(|v| <step>(v, h, g, w, k), slide(<many>, 100, a)))", 1),
]


def body_of(text):
    """The statements of a filled step, the last of which returns its value."""
    end = max(text.rfind("; "), text.rfind("} ")) + 1
    lines = ["let r = real(a);", text[:end], f"return {text[end:].strip()};"]
    return "".join(f"  {line}\n" for line in lines if line)
