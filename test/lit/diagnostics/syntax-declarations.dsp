# After a faulty declaration, parsing resumes at the next function.
# RUN: not dsp-opt %s 2>&1 | %check-diagnostics %s

# CHECK: :[[@LINE+1]]:1: error: expected 'def', 'stream', 'actor', 'graph', 'let', 'struct' or 'import', found 'function'
function main() { }

# CHECK: :[[@LINE+1]]:5: error: expected the name of the function, found '('
def (x) { }

# CHECK: :[[@LINE+1]]:7: error: expected the name of a parameter, found '1'
def a(1) { }

def b() { }
# CHECK: :[[@LINE+1]]:8: error: expected the name of the struct, found '{'
struct { }

def c() { }
# CHECK: :[[@LINE+1]]:19: error: expected ':' and the field's type, found ','
struct Pair { left, right }

def d() { }
# CHECK: :[[@LINE+1]]:5: error: expected the name of the constant, found '2'
let 2 = 3;

def e() { }
# CHECK: :[[@LINE+1]]:8: error: expected a file name in quotes, found 'filters'
import filters;

def f() { }
