"""Specifications of programs, and holes in awkward places, with no model."""

SPECIFIED = """
def largestFrom (a : Array Nat) (i best : Nat) : Nat :=
  if i < a.size then largestFrom a (i + 1) (if best < a[i]! then a[i]! else best) else best
def largest (a : Array Nat) : Nat := largestFrom a 0 0
def Bounds (a : Array Nat) (m : Nat) : Prop := ∀ k, k < a.size → a[k]! ≤ m
theorem largest_bounds (a : Array Nat) : Bounds a (largest a) := by
  sorry

def place (x : Nat) : List Nat → List Nat
  | [] => [x]
  | y :: ys => if y < x then y :: place x ys else x :: y :: ys
def arrange : List Nat → List Nat
  | [] => []
  | x :: xs => place x (arrange xs)
def ordered (xs : List Nat) := arrange xs
def Sorts (xs ys : List Nat) : Prop := ys.Pairwise (· ≤ ·) ∧ ys.Perm xs
theorem ordered_sorts (xs : List Nat) : Sorts xs (ordered xs) := by
  sorry
"""
ONTO = """
def onto : List Nat → List Nat → List Nat
  | [], a => a
  | x :: xs, a => onto xs (x :: a)
"""
AWKWARD = f"""{ONTO}
def ack : Nat → Nat → Nat
  | 0, b => b + 1
  | a + 1, 0 => ack a 1
  | a + 1, b + 1 => ack a (ack (a + 1) b)
termination_by a b => (a, b)
decreasing_by all_goals sorry

def sumTo : Nat → Nat → Nat
  | 0, acc => acc
  | n + 1, acc => sumTo n (acc + 2)
open Nat in
theorem total (m : Nat) [NeZero m] (n : Nat) : sumTo n 0 < 2 * n + m := by sorry

variable (k : Nat) (hk : 0 < k)
include hk
theorem len (xs : List Nat) : (onto xs []).length < xs.length + k := by sorry
"""
PATIENT = {"FORMALIZE_AUTOMATION_SECONDS": "0.5", "FORMALIZE_SEARCH_SECONDS": "90"}


def test_a_loop_gets_an_invariant_and_a_sort_gets_its_lemmas(project):
    project.write("A.lean", SPECIFIED)
    project.run("prove", "A.lean", "--model", "none", **PATIENT)
    text = project.read("A.lean")
    assert "have key : ∀ (i best : Nat)," in text
    assert "theorem pairwise_arrange" in text
    assert max(map(len, text.splitlines())) <= 100


def test_holes_in_awkward_places_are_proved_with_each_helper_written_once(project):
    project.write("A.lean", AWKWARD)
    project.run("prove", "A.lean", "--model", "none", **PATIENT)
    text = project.read("A.lean")
    assert text.count("theorem sumTo_") == 1
    assert "omit hk in\ntheorem onto_" in text


def test_a_proof_that_the_command_itself_rejects_is_reported(project):
    guarded = "/-- warning: declaration uses `sorry` -/\n#guard_msgs in\ntheorem grow (a : Nat) : a ≤ a + 1 := by sorry\n"
    project.write("A.lean", guarded)
    out = project.run("prove", "A.lean", "--model", "none", code=1).out
    assert "found a proof" in out and "#guard_msgs" in out
    assert project.read("A.lean") == guarded


def test_a_neighbours_proof_is_transposed(project):
    project.write(
        "A.lean",
        """
        def left := 40507
        def right := 50321
        theorem square_left : ∃ n, n * n = 1640817049 := ⟨left, by decide⟩
        theorem square_right : ∃ n, n * n = 2532203041 := by
          sorry
        """,
    )
    project.run("prove", "A.lean", "--model", "none", **PATIENT)
    assert "exact ⟨right, by decide⟩" in project.read("A.lean")


def test_places_strings_and_bits(project):
    project.write(
        "A.lean",
        """
        def onto : List Char → List Char → List Char
          | [], done => done
          | c :: rest, done => onto rest (c :: done)
        def mirror (s : String) : String := String.ofList (onto s.toList [])
        def Mirrors (s t : String) : Prop := t.length = s.length ∧ t.toList = s.toList.reverse
        theorem mirror_mirrors (s : String) : Mirrors s (mirror s) := by
          sorry

        def mask (key x : UInt16) : UInt16 := key.xor x
        def Undoes (x y : UInt16) : Prop := y = x
        theorem mask_mask (key x : UInt16) : Undoes x (mask key (mask key x)) := by
          sorry

        theorem below (a : Array Int) (i j : Nat) (bound : Int) (sorted : a.toList.Pairwise (· ≤ ·))
            (hi : i ≤ j) (hj : j < a.size) (h : a[j]! < bound) : a[i]! < bound := by
          sorry
        """,
    )
    project.run("prove", "A.lean", "--model", "none", **PATIENT)
    text = project.read("A.lean")
    assert "generalize s.toList = " in text
    assert "List.pairwise_iff_getElem.mp sorted i j" in text


def test_a_theorem_whose_name_ends_like_the_holes_own_is_named_in_full(project):
    project.write(
        "A.lean",
        """
        opaque Good : Nat → Prop
        theorem good (n : Nat) (h : Good 0 ∧ ∀ k, Good k → Good (k + 1)) : Good n := n.rec h.1 h.2
        theorem N.good (n : Nat) (h : Good 0 ∧ ∀ k, Good k → Good (k + 1)) : Good (2 * n) := by
          sorry
        """,
    )
    project.run("prove", "A.lean", "--model", "none", **PATIENT)
    assert "_root_.good" in project.read("A.lean")


def test_for_loops_and_sums_with_subtraction(project):
    project.write(
        "A.lean",
        """
        def gains (xs : List Int) : Int := Id.run do
          let mut sum := 0
          for x in xs do
            if x > 0 then sum := sum + x
          return sum
        def Sums (xs : List Int) (sum : Int) : Prop := sum = (xs.filter (· > 0)).sum
        theorem gains_sums (xs : List Int) : Sums xs (gains xs) := by
          sorry

        theorem step (n : Nat) : n * (2 * n - 1) * (2 * n + 1) / 3 + (2 * n + 1) ^ 2 =
            (n + 1) * (2 * (n + 1) - 1) * (2 * (n + 1) + 1) / 3 := by
          sorry
        """,
    )
    project.run("prove", "A.lean", "--model", "none", **PATIENT)
    assert "fun_induction List.foldl" in project.read("A.lean")
