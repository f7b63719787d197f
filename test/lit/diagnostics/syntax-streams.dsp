# After a faulty declaration, parsing resumes at the next stream.
# RUN: not dsp-opt %s 2>&1 | %check-diagnostics %s

stream () { }

stream a(): u8 { }

stream b(): u8 -> u8 {
  @fast repeat { take; }
  @table emit 1;
  finally { emit 1; }
  a() >>> @table { take; };
  emit;
  let x = takes;
}

@table let c = 1;

stream d() { }
extern e();
