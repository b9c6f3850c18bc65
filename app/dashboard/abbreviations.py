"""Backslash abbreviations, as Lean's editors have them."""

import re

_SYMBOLS = """
∀ forall all|∃ exists ex|→ to r imp rightarrow|← l gets leftarrow|↔ iff lr|↦ mapsto|∧ and wedge|∨ or vee|¬ not neg
≤ le leq|≥ ge geq|≠ ne neq|≡ equiv ==|≈ approx|∣ dvd mid|∈ in mem|∉ notin nin|⊆ sub subseteq|⊂ ssub|∩ cap inter
∪ cup union|∅ empty|× x times|∘ o comp circ|· . cdot|• smul bu|⊕ oplus|⊢ vdash goal|⊤ top|⊥ bot|∞ infty|∑ sum|∏ prod
⟨ < langle|⟩ > rangle|⦃ {{|⦄ }}|‹ f<|› f>|« f<<|» f>>|⌊ lfloor|⌋ rfloor|⌈ lceil|⌉ rceil|‖ norm|↑ u up|↓ d down|▸ t
⁻¹ inv -1|√ sqrt|⊓ inf|⊔ sup|ℕ N nat|ℤ Z int|ℚ Q rat|ℝ R real|ℂ C complex|λ fun lam lambda
α a alpha|β b beta|γ g gamma|δ delta|ε e eps epsilon|ζ zeta|η eta|θ theta|ι iota|κ kappa|μ m mu|ν nu|ξ xi|π pi
ρ rho|σ s sigma|τ tau|φ phi|χ chi|ψ psi|ω omega|Γ G Gamma|Δ D Delta|Π P Pi|Σ S Sigma|Ω Omega|ᵢ _i|ⱼ _j|ₖ _k|ₙ _n|ᶜ ^c
"""
ABBREVIATIONS = {
    name: symbol for symbol, *names in map(str.split, re.split(r"[|\n]", _SYMBOLS.strip())) for name in names
}
for _prefix, _digits in (("", "₀₁₂₃₄₅₆₇₈₉"), ("_", "₀₁₂₃₄₅₆₇₈₉"), ("^", "⁰¹²³⁴⁵⁶⁷⁸⁹")):
    ABBREVIATIONS.update((f"{_prefix}{digit}", symbol) for digit, symbol in enumerate(_digits))


def _grows(name: str) -> bool:
    return any(other != name and other.startswith(name) for other in ABBREVIATIONS)


def expansion(before: str, finished: bool = False) -> tuple[int, str] | None:
    """How many characters to replace at the end of `before`, and by what.

    An abbreviation is replaced as soon as no longer one could be meant, or once the text is `finished`.
    """
    # A backslash at the very end finishes the abbreviation before it.
    _, backslash, name = before[:-1].rpartition("\\")
    name += before[-1:]
    if not backslash or (_grows(name) and not finished):
        return None
    if name in ABBREVIATIONS:
        return len(name) + 1, ABBREVIATIONS[name]
    if name[:-1] in ABBREVIATIONS:
        return len(name) + 1, ABBREVIATIONS[name[:-1]] + name[-1]
    return None
