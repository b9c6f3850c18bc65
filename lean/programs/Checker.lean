import Formalize.Checker

def main : IO Unit := Formalize.Checker.main
