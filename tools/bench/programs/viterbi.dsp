# A frame of 802.11's convolutional code, from soft bits to bytes.
def main(soft: i8[]) { return viterbi(soft); }
