import Formalize.Judge.Main

def main : IO Unit := Formalize.Judge.main
