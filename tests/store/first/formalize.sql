BEGIN TRANSACTION;
CREATE TABLE alembic_version (
	version_num VARCHAR(32) NOT NULL, 
	CONSTRAINT alembic_version_pkc PRIMARY KEY (version_num)
);
INSERT INTO "alembic_version" VALUES('0001');
CREATE TABLE amendment (
	id INTEGER NOT NULL, 
	target VARCHAR NOT NULL, 
	"before" VARCHAR NOT NULL, 
	"after" VARCHAR NOT NULL, 
	undone BOOLEAN NOT NULL, 
	at FLOAT NOT NULL, 
	PRIMARY KEY (id)
);
CREATE TABLE attempt (
	id INTEGER NOT NULL, 
	node VARCHAR NOT NULL, 
	rung VARCHAR NOT NULL, 
	question VARCHAR NOT NULL, 
	surroundings VARCHAR NOT NULL, 
	outcome VARCHAR NOT NULL, 
	model VARCHAR NOT NULL, 
	diagnosis VARCHAR NOT NULL, 
	found VARCHAR NOT NULL, 
	"before" VARCHAR NOT NULL, 
	"after" VARCHAR NOT NULL, 
	revision INTEGER, 
	leads VARCHAR NOT NULL, 
	job VARCHAR NOT NULL, 
	last BOOLEAN NOT NULL, 
	void BOOLEAN NOT NULL, 
	started FLOAT NOT NULL, 
	ended FLOAT, 
	PRIMARY KEY (id)
);
INSERT INTO "attempt" VALUES(1,'sqrt_two_irrational','planner','2caa5edb32646dbe18810304d2143a12','8ac6b9be5db57eb3b949813ddaebb0a5','written','claude-opus-5-6','','','','',1,'[]','',0,0,1.79874549567274522781e+09,1.79874558691480636602e+09);
INSERT INTO "attempt" VALUES(2,'even_of_sq_even','automation','be5455a5ce3b7319fc0755aecb27e603','8ac6b9be5db57eb3b949813ddaebb0a5','failed','','automation found no proof in 4 s','','','',NULL,'[]','',0,0,1.79874559274728822708e+09,1.79874559918122100829e+09);
INSERT INTO "attempt" VALUES(3,'sq_descent','automation','68605566bdc453ff0fd0e828219540a2','c6edea2886536ecf1a178cae50a4af1b','written','','','{"proofs":{"0":"grind [even_of_sq_even]"},"helpers":"","layouts":{"0":0}}','/-- If p² = 2q², then p = 2r for some r with q² = 2r².

Proof sketch: Get r from `even_of_sq_even`, substitute, rewrite with `Nat.mul_mul_mul_comm` and
finish by omega. -/
theorem sq_descent (p q : Nat) (h : p * p = 2 * (q * q)) : ∃ r, p = 2 * r ∧ q * q = 2 * (r * r) := by
  sorry -- uses: even_of_sq_even','/-- If p² = 2q², then p = 2r for some r with q² = 2r².

Proof sketch: Get r from `even_of_sq_even`, substitute, rewrite with `Nat.mul_mul_mul_comm` and
finish by omega. -/
theorem sq_descent (p q : Nat) (h : p * p = 2 * (q * q)) : ∃ r, p = 2 * r ∧ q * q = 2 * (r * r) := by
  grind [even_of_sq_even]',2,'[]','',0,0,1.79874559918337845803e+09,1.79874560685003972047e+09);
INSERT INTO "attempt" VALUES(4,'sqrt_two_irrational','automation','2822641f56fe410bf5e21f27f2f79635','1249b865cd08448c4fdc0a4bc71adbeb','failed','','automation found no proof in 4 s','','','',NULL,'[]','',0,0,1.79874560776864790912e+09,1.79874561368979692457e+09);
INSERT INTO "attempt" VALUES(5,'even_of_sq_even','prover','be5455a5ce3b7319fc0755aecb27e603','8ac6b9be5db57eb3b949813ddaebb0a5','written','claude-opus-5-6','','{"proofs":{"0":"have h1 : (p * p) % 2 = 0 := by omega\nrcases Nat.mod_two_eq_zero_or_one p with h2 | h2\n· exact ⟨p / 2, by omega⟩\n· rw [Nat.mul_mod, h2] at h1\n  omega"},"helpers":"","layouts":{"0":0}}','/-- If the square of p is twice a number, then p is even.

Proof sketch: (p*p) % 2 = 0. Split with `Nat.mod_two_eq_zero_or_one`; the odd case contradicts
`Nat.mul_mod`. Take r = p / 2. -/
theorem even_of_sq_even (p k : Nat) (h : p * p = 2 * k) : ∃ r, p = 2 * r := by
  sorry','/-- If the square of p is twice a number, then p is even.

Proof sketch: (p*p) % 2 = 0. Split with `Nat.mod_two_eq_zero_or_one`; the odd case contradicts
`Nat.mul_mod`. Take r = p / 2. -/
theorem even_of_sq_even (p k : Nat) (h : p * p = 2 * k) : ∃ r, p = 2 * r := by
  have h1 : (p * p) % 2 = 0 := by omega
  rcases Nat.mod_two_eq_zero_or_one p with h2 | h2
  · exact ⟨p / 2, by omega⟩
  · rw [Nat.mul_mod, h2] at h1
    omega',4,'[]','',0,0,1.79874560777605962749e+09,1.79874565535027408601e+09);
INSERT INTO "attempt" VALUES(6,'sqrt_two_irrational','prover','2822641f56fe410bf5e21f27f2f79635','1249b865cd08448c4fdc0a4bc71adbeb','written','claude-opus-5-6','','{"proofs":{"0":"induction q using Nat.strongRecOn generalizing p with\n| _ q ih =>\n  intro h\n  obtain ⟨r, _, h1⟩ := sq_descent p q h\n  obtain ⟨s, hs, h2⟩ := sq_descent q r h1\n  exact ih s (by omega) r (by omega) h2"},"helpers":"","layouts":{"0":0}}','/-- The square root of 2 is irrational. -/
theorem sqrt_two_irrational (p q : Nat) (hq : 0 < q) : p * p ≠ 2 * (q * q) := by
  sorry -- uses: sq_descent','/-- The square root of 2 is irrational. -/
theorem sqrt_two_irrational (p q : Nat) (hq : 0 < q) : p * p ≠ 2 * (q * q) := by
  induction q using Nat.strongRecOn generalizing p with
  | _ q ih =>
    intro h
    obtain ⟨r, _, h1⟩ := sq_descent p q h
    obtain ⟨s, hs, h2⟩ := sq_descent q r h1
    exact ih s (by omega) r (by omega) h2',3,'[]','',0,0,1.79874561369360566141e+09,1798745653.89364);
CREATE TABLE fact (
	slot VARCHAR NOT NULL, 
	"key" VARCHAR NOT NULL, 
	value VARCHAR NOT NULL, 
	PRIMARY KEY (slot)
);
INSERT INTO "fact" VALUES('lakefile','ef4d216504706587013fa5ef64e82868','');
INSERT INTO "fact" VALUES('dependencies 57a262605c0c8573c61d7a97ee93fad4','ef4d216504706587013fa5ef64e82868','[{"lean_path":[],"source_path":[],"library_path":[],"plugins":[],"dynlibs":[]},"2925a7b520103070bbe0f77df7696318"]');
INSERT INTO "fact" VALUES('files','','["Sqrt.lean"]');
INSERT INTO "fact" VALUES('meaning sqrt_two_irrational','08b83ad71fd330ffaaf6d5d0344c4388','{"kind":"theorem","meanings":[{"name":"sqrt_two_irrational","form":"72ea67c6e154c63ba92b82957dc8995d","text":"theorem sqrt_two_irrational : ∀ (p q : Nat), 0 < q → p * p ≠ 2 * (q * q)","reaches":[],"module":"Sqrt","source":""}]}');
INSERT INTO "fact" VALUES('opened','','["even_of_sq_even", "sq_descent", "sqrt_two_irrational"]');
INSERT INTO "fact" VALUES('text Sqrt.lean','','/-- If the square of p is twice a number, then p is even.

Proof sketch: (p*p) % 2 = 0. Split with `Nat.mod_two_eq_zero_or_one`; the odd case contradicts
`Nat.mul_mod`. Take r = p / 2. -/
theorem even_of_sq_even (p k : Nat) (h : p * p = 2 * k) : ∃ r, p = 2 * r := by
  have h1 : (p * p) % 2 = 0 := by omega
  rcases Nat.mod_two_eq_zero_or_one p with h2 | h2
  · exact ⟨p / 2, by omega⟩
  · rw [Nat.mul_mod, h2] at h1
    omega

/-- If p² = 2q², then p = 2r for some r with q² = 2r².

Proof sketch: Get r from `even_of_sq_even`, substitute, rewrite with `Nat.mul_mul_mul_comm` and
finish by omega. -/
theorem sq_descent (p q : Nat) (h : p * p = 2 * (q * q)) : ∃ r, p = 2 * r ∧ q * q = 2 * (r * r) := by
  grind [even_of_sq_even]

/-- The square root of 2 is irrational. -/
theorem sqrt_two_irrational (p q : Nat) (hq : 0 < q) : p * p ≠ 2 * (q * q) := by
  induction q using Nat.strongRecOn generalizing p with
  | _ q ih =>
    intro h
    obtain ⟨r, _, h1⟩ := sq_descent p q h
    obtain ⟨s, hs, h2⟩ := sq_descent q r h1
    exact ih s (by omega) r (by omega) h2
');
INSERT INTO "fact" VALUES('header Sqrt','9a33dc8561335658dca62dd1e7f19ef2','{"imports":["Init","Init"],"key":"4f3967641f41702de3609dd0f761c93f"}');
INSERT INTO "fact" VALUES('module Sqrt','b5a9f20a5df0bcd772c0011bda0c4c4a','{"commands":[{"start":0,"text":"/-- If the square of p is twice a number, then p is even.\n\nProof sketch: (p*p) % 2 = 0. Split with `Nat.mod_two_eq_zero_or_one`; the odd case contradicts\n`Nat.mul_mod`. Take r = p / 2. -/\ntheorem even_of_sq_even (p k : Nat) (h : p * p = 2 * k) : ∃ r, p = 2 * r := by\n  have h1 : (p * p) % 2 = 0 := by omega\n  rcases Nat.mod_two_eq_zero_or_one p with h2 | h2\n  · exact ⟨p / 2, by omega⟩\n  · rw [Nat.mul_mod, h2] at h1\n    omega","outline":{"length":434,"body":[263,434],"docstring":[0,187],"signature":[212,262],"colon":244,"stubbed":true,"plain":true,"written_name":"even_of_sq_even","stated":[{"name":"even_of_sq_even","kind":"theorem","uses":[],"about":[],"axioms":["_formalize_stub.Sqrt"],"type_hash":"1395074035","shape":"0","lines":[1,5]}]},"report":{"declarations":[{"name":"even_of_sq_even","kind":"theorem","uses":[],"about":[],"axioms":["Quot.sound","Classical.choice","propext"],"type_hash":"1395074035","shape":"0","lines":[1,10]}]},"context":"6d4dd7fa60f70a55161ef8892fb2376e"},{"start":428,"text":"/-- If p² = 2q², then p = 2r for some r with q² = 2r².\n\nProof sketch: Get r from `even_of_sq_even`, substitute, rewrite with `Nat.mul_mul_mul_comm` and\nfinish by omega. -/\ntheorem sq_descent (p q : Nat) (h : p * p = 2 * (q * q)) : ∃ r, p = 2 * r ∧ q * q = 2 * (r * r) := by\n  grind [even_of_sq_even]","outline":{"length":307,"body":[276,307],"docstring":[0,175],"signature":[195,275],"colon":233,"stubbed":true,"plain":true,"written_name":"sq_descent","stated":[{"name":"sq_descent","kind":"theorem","uses":[],"about":[],"axioms":["_formalize_stub.Sqrt"],"type_hash":"3239434752","shape":"0","lines":[8,12]}]},"report":{"declarations":[{"name":"sq_descent","kind":"theorem","uses":[["Sqrt","even_of_sq_even"]],"about":[],"axioms":["Quot.sound","Classical.choice","propext"],"type_hash":"3239434752","shape":"0","lines":[8,13]}]},"context":"6d4dd7fa60f70a55161ef8892fb2376e"},{"start":729,"text":"/-- The square root of 2 is irrational. -/\ntheorem sqrt_two_irrational (p q : Nat) (hq : 0 < q) : p * p ≠ 2 * (q * q) := by\n  induction q using Nat.strongRecOn generalizing p with\n  | _ q ih =>\n    intro h\n    obtain ⟨r, _, h1⟩ := sq_descent p q h\n    obtain ⟨s, hs, h2⟩ := sq_descent q r h1\n    exact ih s (by omega) r (by omega) h2","outline":{"length":343,"body":[120,343],"docstring":[0,42],"signature":[71,119],"colon":96,"stubbed":true,"plain":true,"written_name":"sqrt_two_irrational","stated":[{"name":"sqrt_two_irrational","kind":"theorem","uses":[],"about":[],"axioms":["_formalize_stub.Sqrt"],"type_hash":"2263671266","shape":"0","lines":[15,16]}]},"report":{"declarations":[{"name":"sqrt_two_irrational","kind":"theorem","uses":[["Sqrt","sq_descent"]],"about":[],"axioms":["Quot.sound","propext"],"type_hash":"2263671266","shape":"0","lines":[15,22]}]},"context":"6d4dd7fa60f70a55161ef8892fb2376e"}],"interface":"e1636290f938adc1afce0428015c835c","context":"6d4dd7fa60f70a55161ef8892fb2376e"}');
INSERT INTO "fact" VALUES('report','','{"audit":{"policy":{"extra":[],"native":false,"refused":[]},"lean":"4.33.0","sandboxed":true,"files":{"Sqrt.lean":"10de7fa098ffc83b6d5f7d94f2869fddcaec0ae508fb35508f0e26a5cdb9a40d"},"whole":false,"built":true,"build_errors":[],"obstacle":"","judgements":[{"step":{"name":"sqrt_two_irrational","file":"Sqrt.lean","line":20},"statement":"∀ (p q : Nat), 0 < q → p * p ≠ 2 * (q * q)","anchored":true,"axioms":["Classical.choice","Quot.sound","propext"],"missing":false,"refused":"","differences":[],"forbidden":[],"holes":[],"definitions":[]}],"placeholders":[]},"project":"project","date":"2026-12-31 19:34 UTC","command":"formalize audit . --target sqrt_two_irrational","against":"","commit":"","modified":false,"since":"init","newly_proved":["sqrt_two_irrational","even_of_sq_even","sq_descent"],"amendments":[],"unreviewed":[],"credits":[{"node":"even_of_sq_even","stated_by":"planner","proved_by":"claude-opus-5-6","usd":0.013856,"tokens":3200,"requests":1},{"node":"sq_descent","stated_by":"planner","proved_by":"automation","usd":0.0,"tokens":0,"requests":0},{"node":"sqrt_two_irrational","stated_by":"a person","proved_by":"claude-opus-5-6","usd":0.042534,"tokens":9215,"requests":5}],"spent_usd":0.056389999999999996,"gaps":[],"graph":[{"name":"even_of_sq_even","kind":"theorem","status":"proved","target":false,"parents":[]},{"name":"sq_descent","kind":"theorem","status":"proved","target":false,"parents":["even_of_sq_even"]},{"name":"sqrt_two_irrational","kind":"theorem","status":"proved","target":true,"parents":["sq_descent"]}]}');
INSERT INTO "fact" VALUES('verdict','036f7f3533a1df59c89c52d73b5345c0','PASS');
INSERT INTO "fact" VALUES('run','','{"phase":"stopped","message":"","scope":"the whole project","model":"claude-opus-5-6","workers":4,"budget":5.0,"spent":0.028704,"provers":[]}');
CREATE TABLE note (
	id INTEGER NOT NULL, 
	node VARCHAR NOT NULL, 
	kind VARCHAR NOT NULL, 
	text VARCHAR NOT NULL, 
	undone BOOLEAN NOT NULL, 
	at FLOAT NOT NULL, 
	PRIMARY KEY (id)
);
INSERT INTO "note" VALUES(1,'sqrt_two_irrational','comment',' -- uses: sq_descent',0,1.79874558685168910027e+09);
INSERT INTO "note" VALUES(2,'sqrt_two_irrational','sketch','Strong induction on q (`Nat.strongRecOn`) generalizing p. Apply `sq_descent` twice: p = 2r, q = 2s, r*r = 2*(s*s), with 0 < s < q, contradicting the IH.',0,1.79874558685288286211e+09);
INSERT INTO "note" VALUES(3,'sqrt_two_irrational','plan','b0f4e86f4e0f53c0193731ee3b40a3f0',0,1.79874558687754869468e+09);
CREATE TABLE proposal (
	id INTEGER NOT NULL, 
	node VARCHAR NOT NULL, 
	kind VARCHAR NOT NULL, 
	author VARCHAR NOT NULL, 
	reason VARCHAR NOT NULL, 
	payload VARCHAR NOT NULL, 
	diff VARCHAR NOT NULL, 
	question VARCHAR NOT NULL, 
	attempt INTEGER, 
	state VARCHAR NOT NULL, 
	at FLOAT NOT NULL, 
	PRIMARY KEY (id)
);
CREATE TABLE reply (
	attempt INTEGER NOT NULL, 
	turn VARCHAR NOT NULL, 
	value VARCHAR NOT NULL, 
	PRIMARY KEY (attempt, turn)
);
CREATE TABLE request (
	id INTEGER NOT NULL, 
	action VARCHAR NOT NULL, 
	arguments VARCHAR NOT NULL, 
	state VARCHAR NOT NULL, 
	answer VARCHAR NOT NULL, 
	PRIMARY KEY (id)
);
CREATE TABLE revision (
	id INTEGER NOT NULL, 
	author VARCHAR NOT NULL, 
	kind VARCHAR NOT NULL, 
	node VARCHAR NOT NULL, 
	summary VARCHAR NOT NULL, 
	patches VARCHAR NOT NULL, 
	diff VARCHAR NOT NULL, 
	state VARCHAR NOT NULL, 
	texts VARCHAR NOT NULL, 
	reverses INTEGER, 
	touched VARCHAR NOT NULL, 
	effects VARCHAR NOT NULL, 
	statuses VARCHAR NOT NULL, 
	at FLOAT NOT NULL, 
	PRIMARY KEY (id)
);
INSERT INTO "revision" VALUES(1,'planner','plan','sqrt_two_irrational','plan of sqrt_two_irrational: even_of_sq_even, sq_descent','{"Sqrt.lean":[{"old":"","new":"/-- If the square of p is twice a number, then p is even.\n\nProof sketch: (p*p) % 2 = 0. Split with `Nat.mod_two_eq_zero_or_one`; the odd case contradicts\n`Nat.mul_mod`. Take r = p / 2. -/\ntheorem even_of_sq_even (p k : Nat) (h : p * p = 2 * k) : ∃ r, p = 2 * r := by\n  sorry\n\n/-- If p² = 2q², then p = 2r for some r with q² = 2r².\n\nProof sketch: Get r from `even_of_sq_even`, substitute, rewrite with `Nat.mul_mul_mul_comm` and\nfinish by omega. -/\ntheorem sq_descent (p q : Nat) (h : p * p = 2 * (q * q)) : ∃ r, p = 2 * r ∧ q * q = 2 * (r * r) := by\n  sorry -- uses: even_of_sq_even\n\n","at":0,"lead":"","trail":"/-- The square root of 2 is irrational. -/\ntheorem sqrt_two_irrational (p q : Nat) (hq : 0 < q) : p * p ≠ 2 * (q * q) := by\n  sorry -- uses: sq_descent\n"},{"old":"  sorry\n","new":"  sorry -- uses: sq_descent\n","at":708,"lead":" some r with q² = 2r².\n\nProof sketch: Get r from `even_of_sq_even`, substitute, rewrite with `Nat.mul_mul_mul_comm` and\nfinish by omega. -/\ntheorem sq_descent (p q : Nat) (h : p * p = 2 * (q * q)) : ∃ r, p = 2 * r ∧ q * q = 2 * (r * r) := by\n  sorry -- uses: even_of_sq_even\n\n/-- The square root of 2 is irrational. -/\ntheorem sqrt_two_irrational (p q : Nat) (hq : 0 < q) : p * p ≠ 2 * (q * q) := by\n","trail":""}]}','--- Sqrt.lean
+++ Sqrt.lean
@@ -1,3 +1,17 @@
+/-- If the square of p is twice a number, then p is even.
+
+Proof sketch: (p*p) % 2 = 0. Split with `Nat.mod_two_eq_zero_or_one`; the odd case contradicts
+`Nat.mul_mod`. Take r = p / 2. -/
+theorem even_of_sq_even (p k : Nat) (h : p * p = 2 * k) : ∃ r, p = 2 * r := by
+  sorry
+
+/-- If p² = 2q², then p = 2r for some r with q² = 2r².
+
+Proof sketch: Get r from `even_of_sq_even`, substitute, rewrite with `Nat.mul_mul_mul_comm` and
+finish by omega. -/
+theorem sq_descent (p q : Nat) (h : p * p = 2 * (q * q)) : ∃ r, p = 2 * r ∧ q * q = 2 * (r * r) := by
+  sorry -- uses: even_of_sq_even
+
 /-- The square root of 2 is irrational. -/
 theorem sqrt_two_irrational (p q : Nat) (hq : 0 < q) : p * p ≠ 2 * (q * q) := by
-  sorry
+  sorry -- uses: sq_descent','applied','',NULL,'["even_of_sq_even", "sq_descent", "sqrt_two_irrational"]','[]','{"even_of_sq_even": "open", "sq_descent": "open"}',1.79874558685083556176e+09);
INSERT INTO "revision" VALUES(2,'automation','proof','sq_descent','proved sq_descent','{"Sqrt.lean":[{"old":"  sorry -- uses: even_of_sq_even\n","new":"  grind [even_of_sq_even]\n","at":550,"lead":"cts\n`Nat.mul_mod`. Take r = p / 2. -/\ntheorem even_of_sq_even (p k : Nat) (h : p * p = 2 * k) : ∃ r, p = 2 * r := by\n  sorry\n\n/-- If p² = 2q², then p = 2r for some r with q² = 2r².\n\nProof sketch: Get r from `even_of_sq_even`, substitute, rewrite with `Nat.mul_mul_mul_comm` and\nfinish by omega. -/\ntheorem sq_descent (p q : Nat) (h : p * p = 2 * (q * q)) : ∃ r, p = 2 * r ∧ q * q = 2 * (r * r) := by\n","trail":"\n/-- The square root of 2 is irrational. -/\ntheorem sqrt_two_irrational (p q : Nat) (hq : 0 < q) : p * p ≠ 2 * (q * q) := by\n  sorry -- uses: sq_descent\n"}]}','--- Sqrt.lean
+++ Sqrt.lean
@@ -11,5 +11,5 @@
 finish by omega. -/
 theorem sq_descent (p q : Nat) (h : p * p = 2 * (q * q)) : ∃ r, p = 2 * r ∧ q * q = 2 * (r * r) := by
-  sorry -- uses: even_of_sq_even
+  grind [even_of_sq_even]
 
 /-- The square root of 2 is irrational. -/','applied','',NULL,'["sq_descent"]','[]','{"sq_descent": "conditional"}',1.79874560775228500364e+09);
INSERT INTO "revision" VALUES(3,'claude-opus-5-6','proof','sqrt_two_irrational','proved sqrt_two_irrational','{"Sqrt.lean":[{"old":"  sorry -- uses: sq_descent\n","new":"  induction q using Nat.strongRecOn generalizing p with\n  | _ q ih =>\n    intro h\n    obtain ⟨r, _, h1⟩ := sq_descent p q h\n    obtain ⟨s, hs, h2⟩ := sq_descent q r h1\n    exact ih s (by omega) r (by omega) h2\n","at":701,"lead":" 2r for some r with q² = 2r².\n\nProof sketch: Get r from `even_of_sq_even`, substitute, rewrite with `Nat.mul_mul_mul_comm` and\nfinish by omega. -/\ntheorem sq_descent (p q : Nat) (h : p * p = 2 * (q * q)) : ∃ r, p = 2 * r ∧ q * q = 2 * (r * r) := by\n  grind [even_of_sq_even]\n\n/-- The square root of 2 is irrational. -/\ntheorem sqrt_two_irrational (p q : Nat) (hq : 0 < q) : p * p ≠ 2 * (q * q) := by\n","trail":""}]}','--- Sqrt.lean
+++ Sqrt.lean
@@ -15,3 +15,8 @@
 /-- The square root of 2 is irrational. -/
 theorem sqrt_two_irrational (p q : Nat) (hq : 0 < q) : p * p ≠ 2 * (q * q) := by
-  sorry -- uses: sq_descent
+  induction q using Nat.strongRecOn generalizing p with
+  | _ q ih =>
+    intro h
+    obtain ⟨r, _, h1⟩ := sq_descent p q h
+    obtain ⟨s, hs, h2⟩ := sq_descent q r h1
+    exact ih s (by omega) r (by omega) h2','applied','',NULL,'["sqrt_two_irrational"]','[]','{"sqrt_two_irrational": "conditional"}',1.79874565407133698465e+09);
INSERT INTO "revision" VALUES(4,'claude-opus-5-6','proof','even_of_sq_even','proved even_of_sq_even','{"Sqrt.lean":[{"old":"  sorry\n","new":"  have h1 : (p * p) % 2 = 0 := by omega\n  rcases Nat.mod_two_eq_zero_or_one p with h2 | h2\n  · exact ⟨p / 2, by omega⟩\n  · rw [Nat.mul_mod, h2] at h1\n    omega\n","at":267,"lead":"/-- If the square of p is twice a number, then p is even.\n\nProof sketch: (p*p) % 2 = 0. Split with `Nat.mod_two_eq_zero_or_one`; the odd case contradicts\n`Nat.mul_mod`. Take r = p / 2. -/\ntheorem even_of_sq_even (p k : Nat) (h : p * p = 2 * k) : ∃ r, p = 2 * r := by\n","trail":"\n/-- If p² = 2q², then p = 2r for some r with q² = 2r².\n\nProof sketch: Get r from `even_of_sq_even`, substitute, rewrite with `Nat.mul_mul_mul_comm` and\nfinish by omega. -/\ntheorem sq_descent (p q : Nat) (h : p * p = 2 * (q * q)) : ∃ r, p = 2 * r ∧ q * q = 2 * (r * r) := by\n  grind [even_of_sq_even]\n\n/-- The square root of 2 is irrational. -/\ntheorem sqrt_two_irrational (p q : Nat) (hq : 0 < q) : "}]}','--- Sqrt.lean
+++ Sqrt.lean
@@ -4,5 +4,9 @@
 `Nat.mul_mod`. Take r = p / 2. -/
 theorem even_of_sq_even (p k : Nat) (h : p * p = 2 * k) : ∃ r, p = 2 * r := by
-  sorry
+  have h1 : (p * p) % 2 = 0 := by omega
+  rcases Nat.mod_two_eq_zero_or_one p with h2 | h2
+  · exact ⟨p / 2, by omega⟩
+  · rw [Nat.mul_mod, h2] at h1
+    omega
 
 /-- If p² = 2q², then p = 2r for some r with q² = 2r².','applied','',NULL,'["even_of_sq_even"]','[]','{"even_of_sq_even": "proved", "sq_descent": "proved", "sqrt_two_irrational": "proved"}',1.79874565558197903629e+09);
CREATE TABLE shown (
	name VARCHAR NOT NULL, 
	version INTEGER NOT NULL, 
	value VARCHAR NOT NULL, 
	PRIMARY KEY (name)
);
INSERT INTO "shown" VALUES('even_of_sq_even',10,'{"node":{"name":"even_of_sq_even","kind":"theorem","module":"Sqrt","file":"Sqrt.lean","line":5,"text":"/-- If the square of p is twice a number, then p is even.\n\nProof sketch: (p*p) % 2 = 0. Split with `Nat.mod_two_eq_zero_or_one`; the odd case contradicts\n`Nat.mul_mod`. Take r = p / 2. -/\ntheorem even_of_sq_even (p k : Nat) (h : p * p = 2 * k) : ∃ r, p = 2 * r := by\n  have h1 : (p * p) % 2 = 0 := by omega\n  rcases Nat.mod_two_eq_zero_or_one p with h2 | h2\n  · exact ⟨p / 2, by omega⟩\n  · rw [Nat.mul_mod, h2] at h1\n    omega","statement":"theorem even_of_sq_even (p k : Nat) (h : p * p = 2 * k) : ∃ r, p = 2 * r","prose":"If the square of p is twice a number, then p is even.\n\nProof sketch: (p*p) % 2 = 0. Split with `Nat.mod_two_eq_zero_or_one`; the odd case contradicts\n`Nat.mul_mod`. Take r = p / 2.","axioms":["Quot.sound","Classical.choice","propext"],"type_hash":"1395074035","surroundings":"6d4dd7fa60f70a55161ef8892fb2376e"},"status":"proved","author":"planner"}');
INSERT INTO "shown" VALUES('sq_descent',10,'{"node":{"name":"sq_descent","kind":"theorem","module":"Sqrt","file":"Sqrt.lean","line":16,"text":"/-- If p² = 2q², then p = 2r for some r with q² = 2r².\n\nProof sketch: Get r from `even_of_sq_even`, substitute, rewrite with `Nat.mul_mul_mul_comm` and\nfinish by omega. -/\ntheorem sq_descent (p q : Nat) (h : p * p = 2 * (q * q)) : ∃ r, p = 2 * r ∧ q * q = 2 * (r * r) := by\n  grind [even_of_sq_even]","statement":"theorem sq_descent (p q : Nat) (h : p * p = 2 * (q * q)) : ∃ r, p = 2 * r ∧ q * q = 2 * (r * r)","prose":"If p² = 2q², then p = 2r for some r with q² = 2r².\n\nProof sketch: Get r from `even_of_sq_even`, substitute, rewrite with `Nat.mul_mul_mul_comm` and\nfinish by omega.","uses":["even_of_sq_even"],"axioms":["Quot.sound","Classical.choice","propext"],"type_hash":"3239434752","surroundings":"6d4dd7fa60f70a55161ef8892fb2376e"},"status":"proved","author":"planner"}');
INSERT INTO "shown" VALUES('sqrt_two_irrational',10,'{"node":{"name":"sqrt_two_irrational","kind":"theorem","module":"Sqrt","file":"Sqrt.lean","line":20,"text":"/-- The square root of 2 is irrational. -/\ntheorem sqrt_two_irrational (p q : Nat) (hq : 0 < q) : p * p ≠ 2 * (q * q) := by\n  induction q using Nat.strongRecOn generalizing p with\n  | _ q ih =>\n    intro h\n    obtain ⟨r, _, h1⟩ := sq_descent p q h\n    obtain ⟨s, hs, h2⟩ := sq_descent q r h1\n    exact ih s (by omega) r (by omega) h2","statement":"theorem sqrt_two_irrational (p q : Nat) (hq : 0 < q) : p * p ≠ 2 * (q * q)","prose":"The square root of 2 is irrational.","uses":["sq_descent"],"axioms":["Quot.sound","propext"],"type_hash":"2263671266","surroundings":"6d4dd7fa60f70a55161ef8892fb2376e"},"status":"proved","target":true}');
CREATE TABLE spend (
	id INTEGER NOT NULL, 
	attempt INTEGER NOT NULL, 
	node VARCHAR NOT NULL, 
	role VARCHAR NOT NULL, 
	model VARCHAR NOT NULL, 
	usd FLOAT NOT NULL, 
	input_tokens INTEGER NOT NULL, 
	output_tokens INTEGER NOT NULL, 
	cache_read_tokens INTEGER NOT NULL, 
	cache_write_tokens INTEGER NOT NULL, 
	settled BOOLEAN NOT NULL, 
	at FLOAT NOT NULL, 
	PRIMARY KEY (id)
);
INSERT INTO "spend" VALUES(1,1,'sqrt_two_irrational','planner','claude-opus-5-6',0.009128,1917,73,0,0,1,1.79874549658385348314e+09);
INSERT INTO "spend" VALUES(2,1,'sqrt_two_irrational','planner','claude-opus-5-6',0.016152,2633,281,0,0,1,1.79874551357282161717e+09);
INSERT INTO "spend" VALUES(3,1,'sqrt_two_irrational','check','claude-sonnet-5-6',0.001196,428,34,0,0,1,1.79874553261632800105e+09);
INSERT INTO "spend" VALUES(4,1,'sqrt_two_irrational','check','claude-sonnet-5-6',0.00121,435,34,0,0,1,1.79874553262583899496e+09);
INSERT INTO "spend" VALUES(5,5,'even_of_sq_even','prover','claude-opus-5-6',0.013856,3134,66,0,0,1,1.7987456082463576793e+09);
INSERT INTO "spend" VALUES(6,6,'sqrt_two_irrational','prover','claude-opus-5-6',0.014848,3297,83,0,0,1,1.7987456139611039162e+09);
CREATE TABLE target (
	name VARCHAR NOT NULL, 
	module VARCHAR NOT NULL, 
	file VARCHAR NOT NULL, 
	anchor VARCHAR NOT NULL, 
	dropped BOOLEAN NOT NULL, 
	review VARCHAR NOT NULL, 
	since FLOAT NOT NULL, 
	PRIMARY KEY (name)
);
INSERT INTO "target" VALUES('sqrt_two_irrational','Sqrt','Sqrt.lean','{"kind":"theorem","meanings":[{"name":"sqrt_two_irrational","form":"72ea67c6e154c63ba92b82957dc8995d","text":"theorem sqrt_two_irrational : ∀ (p q : Nat), 0 < q → p * p ≠ 2 * (q * q)","reaches":[],"module":"Sqrt","source":""}]}',0,'',1.79874549144743371012e+09);
CREATE TABLE trace (
	id INTEGER NOT NULL, 
	attempt INTEGER NOT NULL, 
	kind VARCHAR NOT NULL, 
	text VARCHAR NOT NULL, 
	at FLOAT NOT NULL, 
	PRIMARY KEY (id)
);
INSERT INTO "trace" VALUES(1,1,'call','lookup
names: 
- Nat.strongRecOn
- Nat.mul_mod
- Nat.mod_two_eq_zero_or_one
- Nat.mul_mul_mul_comm',1.79874551220183920858e+09);
INSERT INTO "trace" VALUES(2,1,'result','Nat.strongRecOn.{u} {motive : Nat → Sort u} (n : Nat)
  (ind : (n : Nat) → ((m : Nat) → m < n → motive m) → motive n) : motive n
Nat.mul_mod (a b n : Nat) : a * b % n = a % n * (b % n) % n
Nat.mod_two_eq_zero_or_one (n : Nat) : n % 2 = 0 ∨ n % 2 = 1
Nat.mul_mul_mul_comm (a b c d : Nat) : a * b * (c * d) = a * c * (b * d)',1.79874551221609282492e+09);
INSERT INTO "trace" VALUES(3,1,'call','search
query: if a square is even then the number is even',1.79874551221676397326e+09);
INSERT INTO "trace" VALUES(4,1,'result','Int.pow_nonneg_of_even {m : Int} {n : Nat} (h : n % 2 = 0) : 0 ≤ m ^ n
  -- Init.Data.Int.Pow

Pow.{u, v} (α : Type u) (β : Type v) : Type (max u v)
  -- Init.Prelude: The homogeneous version of `HPow`: `a ^ b : α` where `a : α`, `b : β`. (The right argument is not the same as the left since we often want this even in the homogeneous case.)

Nat.pow_eq {m n : Nat} : m.pow n = m ^ n
  -- Init.Data.Nat.Lemmas

Nat.Coprime.pow {k l : Nat} (m n : Nat) (H1 : k.Coprime l) : (k ^ m).Coprime (l ^ n)
  -- Init.Data.Nat.Coprime

Nat.pow (m : Nat) : Nat → Nat
  -- Init.Prelude: The power operation on natural numbers, usually accessed via the `^` operator.

Nat.Coprime.pow_right {k m : Nat} (n : Nat) (H1 : k.Coprime m) : k.Coprime (m ^ n)
  -- Init.Data.Nat.Coprime

Nat.Coprime.pow_left {m k : Nat} (n : Nat) (H1 : m.Coprime k) : (m ^ n).Coprime k
  -- Init.Data.Nat.Coprime

NatPow.{u} (α : Type u) : Type u
  -- Init.Prelude: The homogeneous version of `Pow` where the exponent is a `Nat`. The purpose of this class is that it provides a default `Pow` instance, which can be used to specialize the exponent to `Nat` during elaboration.

Nat.pow_zero (n : Nat) : n ^ 0 = 1
  -- Init.Data.Nat.Basic

Nat.pow_one (a : Nat) : a ^ 1 = a
  -- Init.Data.Nat.Basic',1.79874551357134532933e+09);
INSERT INTO "trace" VALUES(5,1,'call','submit_plan
lemmas: 
- lean: theorem even_of_sq_even (p k : Nat) (h : p * p = 2 * k) : ∃ r, p = 2 * r
prose: If the square of p is twice a number, then p is even.
sketch: (p*p) % 2 = 0. Split with `Nat.mod_two_eq_zero_or_one`; the odd case contradicts `Nat.mul_mod`. Take r = p / 2.
- lean: theorem sq_descent (p q : Nat) (h : p * p = 2 * (q * q)) : ∃ r, p = 2 * r ∧ q * q = 2 * (r * r)
prose: If p² = 2q², then p = 2r for some r with q² = 2r².
sketch: Get r from `even_of_sq_even`, substitute, rewrite with `Nat.mul_mul_mul_comm` and finish by omega.
uses: 
- even_of_sq_even
target_uses: 
- sq_descent
target_sketch: Strong induction on q (`Nat.strongRecOn`) generalizing p. Apply `sq_descent` twice: p = 2r, q = 2s, r*r = 2*(s*s), with 0 < s < q, contradicting the IH.',1.79874553104554367067e+09);
INSERT INTO "trace" VALUES(6,1,'call','answer
reason: The declaration says what the prose says.
yes: True',1.79874558681749343877e+09);
INSERT INTO "trace" VALUES(7,1,'call','answer
reason: The declaration says what the prose says.
yes: True',1.7987455868256630898e+09);
INSERT INTO "trace" VALUES(8,2,'note','No proof found for hole 1.',1.79874559835697817805e+09);
INSERT INTO "trace" VALUES(9,3,'proof','grind [even_of_sq_even]',1.79874560406222081185e+09);
INSERT INTO "trace" VALUES(10,4,'note','No proof found for hole 1.',1.79874561282703399655e+09);
INSERT INTO "trace" VALUES(11,6,'call','submit
proof: induction q using Nat.strongRecOn generalizing p with
| _ q ih =>
  intro h
  obtain ⟨r, _, h1⟩ := sq_descent p q h
  obtain ⟨s, hs, h2⟩ := sq_descent q r h1
  exact ih s (by omega) r (by omega) h2',1.7987456528021147251e+09);
INSERT INTO "trace" VALUES(12,5,'call','submit
proof: have h1 : (p * p) % 2 = 0 := by omega
rcases Nat.mod_two_eq_zero_or_one p with h2 | h2
· exact ⟨p / 2, by omega⟩
· rw [Nat.mul_mod, h2] at h1
  omega',1.79874565280321145055e+09);
CREATE TABLE verdict (
	fingerprint VARCHAR NOT NULL, 
	value VARCHAR NOT NULL, 
	PRIMARY KEY (fingerprint)
);
INSERT INTO "verdict" VALUES('207ddcdb943558c49edcec0cf4ac6dac','{"report":{"messages":[{"severity":"warning","text":"declaration uses `sorry`","span":[51,70],"placeholder":true}],"declarations":[{"name":"sqrt_two_irrational","kind":"theorem","uses":[],"about":[],"axioms":["sorryAx"],"type_hash":"2263671266","shape":"0","lines":[1,3]}],"holes":[{"span":[128,133],"tactic":true,"step":true,"goals":["p q : Nat\nhq : 0 < q\n⊢ p * p ≠ 2 * (q * q)"],"data":false,"owner":"sqrt_two_irrational"}]}}');
INSERT INTO "verdict" VALUES('0d27d31ad809e934ab85d4bf1039aa7a','{"report":{"messages":[{"severity":"warning","text":"declaration uses `sorry`","span":[196,211],"placeholder":true}],"declarations":[{"name":"even_of_sq_even","kind":"theorem","uses":[],"about":[],"axioms":["sorryAx"],"type_hash":"1395074035","shape":"0","lines":[1,6]}],"holes":[{"span":[271,276],"tactic":true,"step":true,"goals":["p k : Nat\nh : p * p = 2 * k\n⊢ ∃ r, p = 2 * r"],"data":false,"owner":"even_of_sq_even"}]}}');
INSERT INTO "verdict" VALUES('d2cca0de9686da8de99c277a72bbc751','{"report":{"messages":[{"severity":"warning","text":"declaration uses `sorry`","span":[184,194],"placeholder":true}],"declarations":[{"name":"sq_descent","kind":"theorem","uses":[],"about":[],"axioms":["sorryAx"],"type_hash":"3239434752","shape":"0","lines":[8,13]}],"holes":[{"span":[284,289],"tactic":true,"step":true,"goals":["p q : Nat\nh : p * p = 2 * (q * q)\n⊢ ∃ r, p = 2 * r ∧ q * q = 2 * (r * r)"],"data":false,"owner":"sq_descent"}]}}');
INSERT INTO "verdict" VALUES('493baf62c339ce5c9a2db078bc487aae','{"report":{"declarations":[{"name":"sq_descent","kind":"theorem","uses":[["Sqrt","even_of_sq_even"]],"about":[],"axioms":["Quot.sound","Classical.choice","propext"],"type_hash":"3239434752","shape":"0","lines":[8,13]}]},"rests_on":[[["Sqrt","even_of_sq_even"],"1395074035 True"]]}');
INSERT INTO "verdict" VALUES('9670257afc9af229edbcc70e44ef393f','{"report":{"declarations":[{"name":"sqrt_two_irrational","kind":"theorem","uses":[["Sqrt","sq_descent"]],"about":[],"axioms":["Quot.sound","propext"],"type_hash":"2263671266","shape":"0","lines":[15,22]}]},"rests_on":[[["Sqrt","sq_descent"],"3239434752 True"]]}');
INSERT INTO "verdict" VALUES('d7338bb1aae46865b9218e390c3f6616','{"report":{"declarations":[{"name":"even_of_sq_even","kind":"theorem","uses":[],"about":[],"axioms":["Quot.sound","Classical.choice","propext"],"type_hash":"1395074035","shape":"0","lines":[1,10]}]}}');
CREATE TABLE written (
	name VARCHAR NOT NULL, 
	digest VARCHAR NOT NULL, 
	author VARCHAR NOT NULL, 
	PRIMARY KEY (name, digest)
);
INSERT INTO "written" VALUES('even_of_sq_even','59560045e919da6743e2e890bc045177','planner');
INSERT INTO "written" VALUES('sq_descent','9b2262ade95964416c3124040ab8545a','planner');
INSERT INTO "written" VALUES('sq_descent','c790b421260ab2516ff6e027211d9134','planner');
INSERT INTO "written" VALUES('even_of_sq_even','7d4bcc7cc225d605e9de6e1155eb06c0','planner');
CREATE INDEX ix_attempt_node ON attempt (node);
CREATE INDEX ix_trace_attempt ON trace (attempt);
CREATE INDEX ix_spend_attempt ON spend (attempt);
CREATE INDEX ix_spend_node ON spend (node);
CREATE INDEX ix_note_node ON note (node);
CREATE INDEX ix_shown_version ON shown (version);
COMMIT;
