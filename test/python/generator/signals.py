"""Functions of a whole signal: steps that invite theorems, at times inside loops and patterns."""

from generator.chains import LONG_LENGTHS, SHORT_LENGTHS, Chain
from generator.steps import PARAMETERS, STEPS, SURROUNDINGS
from generator.trial import Trial, some_options


def trial(rng):
    chain, names, lines = Chain(rng), ["x"], []
    for index in range(rng.choice([1, 1, 2, 2, 3])):
        step = chain.step(STEPS)
        if rng.random() < 0.15:
            step = chain.define(*rng.choice(SURROUNDINGS))
        lines.append(f"  let v{index} = {step}({names[-1]}, {PARAMETERS});\n")
        names.append(f"v{index}")
    # A second use of a signal stands in the way of most rewrites.
    results = [name for name in names[1:-1] if rng.random() < 0.2] + names[-1:]
    length = rng.choice([0, 1, *SHORT_LENGTHS, *LONG_LENGTHS]) if rng.random() < 0.35 else None
    parameters = chain.parameters(has_open_taps=rng.random() < 0.2)
    main = (f"def main(x: {chain.element}[{'' if length is None else length}], {parameters}) {{\n"
            f"{''.join(lines)}  return {', '.join(results)};\n}}\n")
    options = some_options(rng, "cpu=x86-64", "fft=native", "disable=tile-fusion")
    if "sin(arange" in "".join(chain.definitions) and rng.random() < 0.7:
        options = ("disable=fast-convolution", "cpu=x86-64")  # where `fast-fir` pays
    return Trial("".join(chain.definitions) + main, chain.input_sets("x", length), len(results),
                 options, rounding=chain.rounding())
