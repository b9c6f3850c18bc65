import Formalize.Library.Main

def main : IO Unit := Formalize.Library.main
