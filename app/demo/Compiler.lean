import Compiler.Correctness
