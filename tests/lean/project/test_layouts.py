import pytest

from formalize.lean.project.location import Location

EASY = "theorem easy (n : Nat) : n ≤ n + 1 := by\n  sorry\n"


def test_a_build_folder_of_its_own_a_linked_folder_and_a_stray_file_make_no_difference(project, lake):
    project.lake('buildDir = "out"')
    project.write("P.lean", "import P.A\n")
    source = project.write("../elsewhere/A.lean", EASY)
    project.write("../elsewhere/Stray.lean", "-- é".encode("latin-1"))
    (project.root / "P").symlink_to("../elsewhere")
    lake(project.root, "build")
    assert "PASS" in project.run("prove", "--model", "none").out
    assert "sorry" not in source.read_text(encoding="utf-8")
    project.write("P.lean", "import P.A\nimport P.Stray\n")
    assert "Stray.lean:1 is not UTF-8" in project.run("status", code=2).err


@pytest.mark.parametrize("target", [".", "..", "../.."])
def test_links_are_followed_only_to_lean_files_and_never_in_a_circle(project, target):
    project.lake(A=EASY)
    project.write("../elsewhere/B.lean", EASY)
    project.write("../elsewhere/secret.txt", "")
    for link, to in {"P/Linked": "../../elsewhere", "data": "../elsewhere", "P/Up": target}.items():
        (project.root / link).symlink_to(to)
    assert Location.find(project.root).files() == ["P.lean", "lakefile.toml", "P/A.lean", "P/Linked/B.lean"]
    assert Location.find(project.root / "P/Linked/B.lean") == Location(project.root, "P/Linked/B.lean")
