import Formalize.Unfolder

def main : IO Unit := Formalize.Unfolder.main
