# The band that a telephone line carries.

def telephone_band(fs) {
  return butter(4, [300, 3400], btype = "bandpass", fs = fs, output = "sos");
}
