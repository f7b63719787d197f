# After a faulty declaration, parsing resumes at the next stream.
# RUN: not dsp-opt %s 2>&1 | %check-diagnostics %s

# CHECK-DAG: :[[@LINE+1]]:8: error: expected the name of the stream, found '('
stream () { }

# CHECK-DAG: :[[@LINE+1]]:16: error: expected '->', found '{'
stream a(): u8 { }

stream b(): u8 -> u8 {
  # CHECK-DAG: :[[@LINE+1]]:4: error: expected 'table' or 'no_table', found 'fast'
  @fast repeat { take; }
  # CHECK-DAG: :[[@LINE+1]]:10: error: expected 'repeat', 'for' or 'while' after the annotation, found 'emit'
  @table emit 1;
  # CHECK-DAG: :[[@LINE+1]]:3: error: 'finally' belongs after the body of a 'repeat'
  finally { emit 1; }
  # CHECK-DAG: :[[@LINE+1]]:18: error: expected 'repeat', found '{'
  a() >>> @table { take; };
  # CHECK-DAG: :[[@LINE+1]]:7: error: expected an expression, found ';'
  emit;
  # CHECK-DAG: :[[@LINE+1]]:16: error: expected an expression, found ';'
  let x = takes;
}

# CHECK-DAG: :[[@LINE+1]]:8: error: expected 'def' or 'stream' after the annotation, found 'let'
@table let c = 1;

stream d() { }
# CHECK-DAG: :[[@LINE+1]]:8: error: expected 'def', found 'e'
extern e();
