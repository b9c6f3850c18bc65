-- What commit b798052 stored of this project, less its cache. The model was a script.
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
INSERT INTO "amendment" VALUES(1,'amended','{"kind":"theorem","meanings":[{"name":"amended","form":"eda1a0b3bda736cba901c3431a3ff70c","text":"theorem amended : ∀ (n : Nat), 0 < n","reaches":[],"module":"P.A","source":""}]}','{"kind":"theorem","meanings":[{"name":"amended","form":"47fdb5f85aaa9dd1a5e4e8197f2b9df1","text":"theorem amended : ∀ (n : Nat), n ≠ 0 → 0 < n","reaches":[],"module":"P.A","source":""}]}',0,1.79886815057282042507e+09);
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
INSERT INTO "attempt" VALUES(1,'typed','stored','d2cb8f3033b3616fdaeb974cedb7440c','','written','operator','','{"proofs":{"0":"exact ⟨1239, rfl⟩"},"helpers":"","layouts":{"0":0}}','/-- A square. -/
theorem typed : IsSq 1535121 := by
  sorry','/-- A square. -/
theorem typed : IsSq 1535121 := by
  exact ⟨1239, rfl⟩',1,'[]','',0,0,1.79886814662963867182e+09,1.79886814663550281519e+09);
INSERT INTO "attempt" VALUES(2,'given_up','automation','80969c9d11a4a8a8caec953b2c8c060b','c7b90b5f853fea9a6eebf0265bab36e6','failed','','automation found no proof within 1 s','','','',NULL,'[]','',0,0,1.7988681573727960586e+09,1.79886815904419064514e+09);
INSERT INTO "attempt" VALUES(3,'undone','automation','b2c6376684e4517da0e07e5223ac752a','e106bd59fde2d2cd7e78894c7f4231ad','failed','','automation found no proof within 1 s','','','',NULL,'[]','',0,0,1.79886815737567114835e+09,1.79886815980778503416e+09);
INSERT INTO "attempt" VALUES(4,'refined','automation','1b749f3208fdee42bf8c6c8ec89bc559','8deddcbd48d407721822869704fa245e','failed','','automation found no proof within 1 s','','','',NULL,'[]','',0,0,1.79886815904650640483e+09,1.79886816065569400788e+09);
INSERT INTO "attempt" VALUES(5,'given_up','direct','80969c9d11a4a8a8caec953b2c8c060b','c7b90b5f853fea9a6eebf0265bab36e6','failed','claude-sonnet-5-6','proof too hard: The square root has to be found first, and I cannot.','','','',NULL,'[]','',0,0,1.79886815905361723902e+09,1.79886816282096958161e+09);
INSERT INTO "attempt" VALUES(6,'wrong','automation','f87ea5c3733d4944e57d6a3e386005f6','c7b90b5f853fea9a6eebf0265bab36e6','refuted','','false for n = 0','theorem formalize_negation : ¬ type_of% @_root_.wrong := by
  (intro h
   refine absurd (@h 0) ?_ <;> clear h
   · decide)','','',NULL,'[]','',0,0,1.79886815980957102774e+09,1.79886816009264183038e+09);
INSERT INTO "attempt" VALUES(7,'undone','direct','b2c6376684e4517da0e07e5223ac752a','e106bd59fde2d2cd7e78894c7f4231ad','written','claude-opus-5-6','','{"proofs":{"0":"exact ⟨1237, rfl⟩"},"helpers":"","layouts":{"0":0}}','/-- A square. -/
theorem undone : IsSq 1530169 := by
  sorry','/-- A square. -/
theorem undone : IsSq 1530169 := by
  exact ⟨1237, rfl⟩',5,'[]','',0,0,1.79886815983667373657e+09,1.79886816293518209458e+09);
INSERT INTO "attempt" VALUES(8,'amended','automation','4d16358b163ef13d7b488b77401c14e0','d815f220781840b19e55fbeaa54fa4ad','written','','','{"proofs":{"0":"omega"},"helpers":"","layouts":{"0":0}}','theorem amended (n : Nat) (h : n ≠ 0) : 0 < n := by
  sorry','theorem amended (n : Nat) (h : n ≠ 0) : 0 < n := by
  omega',4,'[]','',0,0,1.79886816010050654404e+09,1.7988681604399120807e+09);
INSERT INTO "attempt" VALUES(9,'wrong','refiner','f216b0b4e5d8bc2b63546f2911c66e68','c7b90b5f853fea9a6eebf0265bab36e6','failed','claude-opus-5-6','no plan: There is no smaller step that would help with this one.','','','',NULL,'[]','',0,0,1.79886816058775377271e+09,1.79886816287635850899e+09);
INSERT INTO "attempt" VALUES(10,'refined','direct','1b749f3208fdee42bf8c6c8ec89bc559','8deddcbd48d407721822869704fa245e','failed','claude-opus-5-6','proof too hard: The square root has to be found first, and I cannot.','','','',NULL,'[]','',0,0,1.79886816065833044049e+09,1.79886816288991689682e+09);
INSERT INTO "attempt" VALUES(11,'given_up','planner','80969c9d11a4a8a8caec953b2c8c060b','c7b90b5f853fea9a6eebf0265bab36e6','failed','claude-sonnet-5-6','no plan: There is no smaller step that would help with this one.','','','',NULL,'[]','',1,0,1.79886816282980537421e+09,1.79886816290214610102e+09);
INSERT INTO "attempt" VALUES(12,'refined','planner','1b749f3208fdee42bf8c6c8ec89bc559','8deddcbd48d407721822869704fa245e','written','claude-opus-5-6','','','','',6,'[]','',0,0,1.79886816289673662182e+09,1.79886816329344844823e+09);
INSERT INTO "attempt" VALUES(13,'refined_step','automation','6cd88ebd185d8e26f1d1ca2094a418a7','8deddcbd48d407721822869704fa245e','failed','','automation found no proof within 1 s','','','',NULL,'[]','',0,0,1.79886816329672503469e+09,1.79886816443849349017e+09);
INSERT INTO "attempt" VALUES(14,'refined','automation','58a35b57d6c29f72d42fcc710edebd1c','b24422996c2819e46f84db0b54021c08','written','','','{"proofs":{"0":"grind [refined_step]"},"helpers":"","layouts":{"0":0}}','/-- A square. -/
theorem refined : IsSq 1540081 := by
  sorry -- uses: refined_step','/-- A square. -/
theorem refined : IsSq 1540081 := by
  grind [refined_step]',7,'[]','',0,0,1.7988681644452927113e+09,1.79886816528957676889e+09);
INSERT INTO "attempt" VALUES(15,'refined_step','prover','6cd88ebd185d8e26f1d1ca2094a418a7','8deddcbd48d407721822869704fa245e','failed','claude-opus-5-6','proof too hard: The square root has to be found first, and I cannot.
Math check (an opinion): it looks true. It does.
Decomposition check (an opinion): split it. It does.','','','',NULL,'[]','',1,0,1.79886816533417296412e+09,1.79886816542858481412e+09);
INSERT INTO "attempt" VALUES(16,'refined','refiner','acb713251e7658f9e3ed42e49dd7357a','6d1a7e6011e541890721d8ce6653ff70','failed','claude-opus-5-6','no plan: There is no smaller step that would help with this one.','','','',NULL,'[]','',0,0,1.79886816543222093577e+09,1.79886816549283266074e+09);
INSERT INTO "attempt" VALUES(17,'held','automation','34f32438b9ffb77dfd07fb5830b6602e','3f051647c41c39b6cec3d57884525116','failed','','automation found no proof within 1 s','','','',NULL,'[]','',0,0,1.79886817436099863054e+09,1.79886817681756687164e+09);
INSERT INTO "attempt" VALUES(18,'rejected','automation','cab686d3cfdef3973ebb8e4bb6c43f86','3c1852b9dc62ee9bb5e5f35ed19315c4','failed','','automation found no proof within 1 s','','','',NULL,'[]','',0,0,1.79886817436379909513e+09,1.79886817696371245382e+09);
INSERT INTO "attempt" VALUES(19,'held_plan','automation','dcd22d8d68f3bad1639826ace31fdf8b','0e853f39119c381c0f2dd9789067266b','failed','','automation found no proof within 1 s','','','',NULL,'[]','',0,0,1.7988681768196446895e+09,1.79886817827603173259e+09);
INSERT INTO "attempt" VALUES(20,'held','direct','34f32438b9ffb77dfd07fb5830b6602e','3f051647c41c39b6cec3d57884525116','found','claude-opus-5-6','','{"proofs":{"0":"exact ⟨1235, rfl⟩"},"helpers":"","layouts":{"0":0}}','','',NULL,'[]','',0,0,1.79886817682214713099e+09,1.79886818013246202472e+09);
INSERT INTO "attempt" VALUES(21,'rejected','direct','cab686d3cfdef3973ebb8e4bb6c43f86','3c1852b9dc62ee9bb5e5f35ed19315c4','written','claude-opus-5-6','','{"proofs":{"0":"exact ⟨1236, rfl⟩"},"helpers":"","layouts":{"0":0}}','','',NULL,'[]','',0,0,1.79886817696691966059e+09,1.79886818006793117522e+09);
INSERT INTO "attempt" VALUES(22,'held_plan','direct','dcd22d8d68f3bad1639826ace31fdf8b','0e853f39119c381c0f2dd9789067266b','failed','claude-opus-5-6','proof too hard: The square root has to be found first, and I cannot.','','','',NULL,'[]','',0,0,1.798868178280441761e+09,1.79886818010350537297e+09);
INSERT INTO "attempt" VALUES(23,'held_plan','planner','dcd22d8d68f3bad1639826ace31fdf8b','0e853f39119c381c0f2dd9789067266b','interrupted','claude-opus-5-6','','','','',NULL,'[]','{"rung":"planner","brief":{"name":"held_plan","lean":"4.33.0","imports":["Init"],"mathlib":false,"prose":"A square.","definitions":[{"name":"IsSq","text":"def IsSq (n : Nat) : Prop := ∃ r, r * r = n","prose":"","status":"","planned":false,"parents":[],"diagnosis":""}],"parents":[],"known":[{"name":"typed","text":"theorem typed : IsSq 1535121","prose":"A square.","status":"","planned":false,"parents":[],"diagnosis":""},{"name":"interrupted","text":"theorem interrupted : IsSq 1532644","prose":"A square.","status":"not proved yet, and you may use it","planned":false,"parents":[],"diagnosis":""},{"name":"undone","text":"theorem undone : IsSq 1530169","prose":"A square.","status":"not proved yet, and you may use it","planned":false,"parents":[],"diagnosis":""},{"name":"rejected","text":"theorem rejected : IsSq 1527696","prose":"A square.","status":"not proved yet, and you may use it","planned":false,"parents":[],"diagnosis":""},{"name":"held","text":"theorem held : IsSq 1525225","prose":"A square.","status":"not proved yet, and you may use it","planned":false,"parents":[],"diagnosis":""},{"name":"given_up","text":"theorem given_up : IsSq 1522756","prose":"A square.","status":"not proved yet, and you may use it","planned":false,"parents":[],"diagnosis":""}],"hints":[],"history":["The first attempt ended with: proof too hard: The square root has to be found first, and I cannot."],"advice":[],"source":"","plan":[],"rounds":[],"taken":[],"pdf":"","pages":0,"question":""},"setting":{"text":"/-- A square. -/\ntheorem held_plan : IsSq 1537600 := by\n  sorry","holes":[{"span":[58,63],"tactic":true,"step":true,"goals":["⊢ IsSq 1537600"],"data":false,"owner":"held_plan"}],"lead":"","trail":""},"terms":{"policy":{"extra":[],"native":false,"refused":[]},"banned":{"wrong":"is broken or false, or rests on something that is"},"seconds":60.0},"lemmas":{"proved":["typed"],"pending":["interrupted","undone","rejected","held","given_up"],"unproved":["given_up","held","rejected","undone","interrupted"]},"negation":"theorem formalize_negation : ¬ type_of% @_root_.held_plan := by\n  sorry","unproved":{},"seconds":1.0,"turns":40,"informal_rounds":20,"informal_agreement":3,"models":{"prover":{"name":"claude-opus-5-6","api":"anthropic","base_url":null,"key_variable":null,"context_tokens":200000},"planner":{"name":"claude-opus-5-6","api":"anthropic","base_url":null,"key_variable":null,"context_tokens":200000},"refiner":{"name":"claude-opus-5-6","api":"anthropic","base_url":null,"key_variable":null,"context_tokens":200000},"check":{"name":"claude-sonnet-5-6","api":"anthropic","base_url":null,"key_variable":null,"context_tokens":200000},"informal":{"name":"claude-opus-5-6","api":"anthropic","base_url":null,"key_variable":null,"context_tokens":200000},"partner":{"name":"claude-sonnet-5-6","api":"anthropic","base_url":null,"key_variable":null,"context_tokens":200000},"blueprinter":{"name":"claude-opus-5-6","api":"anthropic","base_url":null,"key_variable":null,"context_tokens":200000},"reviewer":{"name":"claude-opus-5-6","api":"anthropic","base_url":null,"key_variable":null,"context_tokens":200000}}}',0,0,1.79886818010728955267e+09,1.79886818071135711665e+09);
INSERT INTO "attempt" VALUES(24,'paper.tex','blueprinter','d19b8d4aba17b01a5e393feb2a8ac758','','written','claude-opus-5-6','','','','',9,'[]','',0,0,1.79886818834308147424e+09,1.79886819201003336906e+09);
INSERT INTO "attempt" VALUES(25,'interrupted','automation','12e5710b4071f2080dae8c4ccf38ea5a','0438e190927d703ed96909d7dc951f7d','failed','','automation found no proof within 1 s','','','',NULL,'[]','',0,0,1.79886819524571943285e+09,1.79886819731412148475e+09);
INSERT INTO "attempt" VALUES(26,'interrupted','direct','12e5710b4071f2080dae8c4ccf38ea5a','0438e190927d703ed96909d7dc951f7d','interrupted','claude-opus-5-6','','','','',NULL,'[]','{"rung":"direct","brief":{"name":"interrupted","lean":"4.33.0","imports":["Init"],"mathlib":false,"prose":"A square.","definitions":[{"name":"IsSq","text":"def IsSq (n : Nat) : Prop := ∃ r, r * r = n","prose":"","status":"","planned":false,"parents":[],"diagnosis":""}],"parents":[],"known":[{"name":"undone","text":"theorem undone : IsSq 1530169","prose":"A square.","status":"not proved yet, and you may use it","planned":false,"parents":[],"diagnosis":""},{"name":"rejected","text":"theorem rejected : IsSq 1527696","prose":"A square.","status":"not proved yet, and you may use it","planned":false,"parents":[],"diagnosis":""},{"name":"held","text":"theorem held : IsSq 1525225","prose":"A square.","status":"not proved yet, and you may use it","planned":false,"parents":[],"diagnosis":""},{"name":"given_up","text":"theorem given_up : IsSq 1522756","prose":"A square.","status":"not proved yet, and you may use it","planned":false,"parents":[],"diagnosis":""}],"hints":[],"history":[],"advice":[],"source":"","plan":[],"rounds":[],"taken":[],"pdf":"","pages":0,"question":""},"setting":{"text":"/-- A square. -/\ntheorem interrupted : IsSq 1532644 := by\n  sorry","holes":[{"span":[60,65],"tactic":true,"step":true,"goals":["⊢ IsSq 1532644"],"data":false,"owner":"interrupted"}],"lead":"","trail":""},"terms":{"policy":{"extra":[],"native":false,"refused":[]},"banned":{"wrong":"is broken or false, or rests on something that is"},"seconds":60.0},"lemmas":{"proved":[],"pending":["undone","rejected","held","given_up"],"unproved":["given_up","held","rejected","undone"]},"negation":"theorem formalize_negation : ¬ type_of% @_root_.interrupted := by\n  sorry","unproved":{},"seconds":1.0,"turns":6,"informal_rounds":20,"informal_agreement":3,"models":{"prover":{"name":"claude-opus-5-6","api":"anthropic","base_url":null,"key_variable":null,"context_tokens":200000},"planner":{"name":"claude-opus-5-6","api":"anthropic","base_url":null,"key_variable":null,"context_tokens":200000},"refiner":{"name":"claude-opus-5-6","api":"anthropic","base_url":null,"key_variable":null,"context_tokens":200000},"check":{"name":"claude-sonnet-5-6","api":"anthropic","base_url":null,"key_variable":null,"context_tokens":200000},"informal":{"name":"claude-opus-5-6","api":"anthropic","base_url":null,"key_variable":null,"context_tokens":200000},"partner":{"name":"claude-sonnet-5-6","api":"anthropic","base_url":null,"key_variable":null,"context_tokens":200000},"blueprinter":{"name":"claude-opus-5-6","api":"anthropic","base_url":null,"key_variable":null,"context_tokens":200000},"reviewer":{"name":"claude-opus-5-6","api":"anthropic","base_url":null,"key_variable":null,"context_tokens":200000}}}',0,0,1.79886819732248449325e+09,1.79886819989485859877e+09);
CREATE TABLE fact (
	slot VARCHAR NOT NULL, 
	"key" VARCHAR NOT NULL, 
	value VARCHAR NOT NULL, 
	PRIMARY KEY (slot)
);
INSERT INTO "fact" VALUES('installation','','4f7ed050d74971bb4811999e8cab424a');
INSERT INTO "fact" VALUES('text P/A.lean','','def IsSq (n : Nat) : Prop := ∃ r, r * r = n

/-- A square. -/
theorem given_up : IsSq 1522756 := by
  sorry

/-- A square. -/
theorem held : IsSq 1525225 := by
  sorry

/-- A square. -/
theorem rejected : IsSq 1527696 := by
  sorry

/-- A square. -/
theorem undone : IsSq 1530169 := by
  sorry

/-- A square. -/
theorem interrupted : IsSq 1532644 := by
  sorry

/-- A square. -/
theorem typed : IsSq 1535121 := by
  exact ⟨1239, rfl⟩

/-- A square. -/
theorem held_plan : IsSq 1537600 := by
  sorry

/-- A square.

Proof sketch: Give the root. -/
theorem refined_step : IsSq (1540080 + 1) := by
  sorry

/-- A square. -/
theorem refined : IsSq 1540081 := by
  grind [refined_step]

theorem wrong (n : Nat) : n / 2 < n := by
  sorry

theorem amended (n : Nat) (h : n ≠ 0) : 0 < n := by
  omega
');
INSERT INTO "fact" VALUES('report','','{"audit":{"policy":{"extra":[],"native":false,"refused":[]},"lean":"4.33.0","sandboxed":true,"files":{"P/A.lean":"b0021d9326e6ed0a551a838cfafa641e9e4689b0e0a24f12ac6dc2e5c571153e"},"whole":false,"built":true,"build_errors":[],"obstacle":"","judgements":[{"step":{"name":"held","file":"P/A.lean","line":8},"statement":"IsSq 1525225","anchored":true,"axioms":["sorryAx"],"missing":false,"refused":"","differences":[],"forbidden":[{"axiom":"sorryAx","chain":[{"name":"held","file":"P/A.lean","line":8},{"name":"sorryAx","file":"","line":0}]}],"holes":[{"name":"held","file":"P/A.lean","line":8}],"definitions":[{"step":{"name":"IsSq","file":"P/A.lean","line":1},"text":"def IsSq : Nat → Prop :=\nfun (n : Nat) => ∃ (r : Nat), r * r = n","source":"def IsSq (n : Nat) : Prop := ∃ r, r * r = n"}]},{"step":{"name":"rejected","file":"P/A.lean","line":12},"statement":"IsSq 1527696","anchored":true,"axioms":["sorryAx"],"missing":false,"refused":"","differences":[],"forbidden":[{"axiom":"sorryAx","chain":[{"name":"rejected","file":"P/A.lean","line":12},{"name":"sorryAx","file":"","line":0}]}],"holes":[{"name":"rejected","file":"P/A.lean","line":12}],"definitions":[{"step":{"name":"IsSq","file":"P/A.lean","line":1},"text":"def IsSq : Nat → Prop :=\nfun (n : Nat) => ∃ (r : Nat), r * r = n","source":"def IsSq (n : Nat) : Prop := ∃ r, r * r = n"}]},{"step":{"name":"held_plan","file":"P/A.lean","line":28},"statement":"IsSq 1537600","anchored":true,"axioms":["sorryAx"],"missing":false,"refused":"","differences":[],"forbidden":[{"axiom":"sorryAx","chain":[{"name":"held_plan","file":"P/A.lean","line":28},{"name":"sorryAx","file":"","line":0}]}],"holes":[{"name":"held_plan","file":"P/A.lean","line":28}],"definitions":[{"step":{"name":"IsSq","file":"P/A.lean","line":1},"text":"def IsSq : Nat → Prop :=\nfun (n : Nat) => ∃ (r : Nat), r * r = n","source":"def IsSq (n : Nat) : Prop := ∃ r, r * r = n"}]}],"placeholders":[]},"project":"midway","date":"2027-01-02 05:36 UTC","command":"formalize audit . --target held --target rejected --target held_plan","against":"","commit":"","modified":false,"since":"init","newly_proved":["amended","typed"],"amendments":[],"unreviewed":[],"credits":[{"node":"held","stated_by":"a person","proved_by":"","usd":0.011512,"tokens":2794,"requests":1},{"node":"rejected","stated_by":"a person","proved_by":"","usd":0.01166,"tokens":2831,"requests":1},{"node":"held_plan","stated_by":"a person","proved_by":"","usd":0.02409,"tokens":5723,"requests":3}],"spent_usd":0.131058,"gaps":[],"graph":[{"name":"IsSq","kind":"def","status":"proved","target":false,"parents":[]},{"name":"held","kind":"theorem","status":"open","target":true,"parents":["IsSq"]},{"name":"rejected","kind":"theorem","status":"open","target":true,"parents":["IsSq"]},{"name":"held_plan","kind":"theorem","status":"open","target":true,"parents":["IsSq"]}]}');
INSERT INTO "fact" VALUES('verdict','2b9fae00184924465e1866f9209fa71a','FAIL');
INSERT INTO "fact" VALUES('files','','["P/Paper.lean"]');
INSERT INTO "fact" VALUES('text P/Paper.lean','','/-- It is a square.

Proof sketch: Give the root. -/
theorem stated : ∃ r : Nat, r * r = 1542564 := by
  sorry
');
INSERT INTO "fact" VALUES('stated paper.tex','','{"a": "stated"}');
INSERT INTO "fact" VALUES('opened','','["amended", "given_up", "held", "held_plan", "interrupted", "refined", "refined_step", "rejected", "stated", "typed", "undone", "wrong"]');
INSERT INTO "fact" VALUES('run','','{"phase":"stopped","message":"","scope":"the whole project, only interrupted","model":"claude-opus-5-6","workers":4,"budget":5.0,"spent":0.6680689999999998,"provers":[]}');
CREATE TABLE note (
	id INTEGER NOT NULL, 
	node VARCHAR NOT NULL, 
	kind VARCHAR NOT NULL, 
	text VARCHAR NOT NULL, 
	undone BOOLEAN NOT NULL, 
	at FLOAT NOT NULL, 
	PRIMARY KEY (id)
);
INSERT INTO "note" VALUES(1,'given_up','hint','Try 1234.',0,1.79886815261577558515e+09);
INSERT INTO "note" VALUES(2,'given_up','retry','-',0,1.79886815512485027318e+09);
INSERT INTO "note" VALUES(3,'given_up','budget','0.9',0,1.79886815513228225712e+09);
INSERT INTO "note" VALUES(4,'given_up','model','claude-sonnet-5-6',0,1.79886815513324713712e+09);
INSERT INTO "note" VALUES(5,'refined','comment',' -- uses: refined_step',0,1.79886816328742766375e+09);
INSERT INTO "note" VALUES(6,'refined','sketch','It is the same.',0,1.79886816328879380229e+09);
INSERT INTO "note" VALUES(7,'refined','plan','5c9dbed6bfd0ae487ba0c6c299cd9ecc',0,1.79886816328936552994e+09);
INSERT INTO "note" VALUES(8,'stated','origin','a, paper.tex:1
The number 1542564 is a square.',0,1.79886819199429488181e+09);
INSERT INTO "note" VALUES(9,'stated','source','\begin{theorem}\label{a} The number 1542564 is a square. \end{theorem}',0,1.79886819199595642091e+09);
INSERT INTO "note" VALUES(10,'stated','reading','Some number squared is 1542564.',0,1.79886819199659633633e+09);
INSERT INTO "note" VALUES(11,'stated','probes','',0,1.79886819199711799621e+09);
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
INSERT INTO "proposal" VALUES(1,'rejected','proof','claude-opus-5-6','held for your review','{"proofs":{"0":"exact ⟨1236, rfl⟩"},"helpers":"","layouts":{"0":0}}','--- P/A.lean
+++ P/A.lean
@@ -11,5 +11,5 @@
 /-- A square. -/
 theorem rejected : IsSq 1527696 := by
-  sorry
+  exact ⟨1236, rfl⟩
 
 /-- A square. -/','6ed6f3bd92796113b6f4f436d2e7a1c2',21,'rejected',1798868180.10011);
INSERT INTO "proposal" VALUES(2,'held','proof','claude-opus-5-6','held for your review','{"proofs":{"0":"exact ⟨1235, rfl⟩"},"helpers":"","layouts":{"0":0}}','--- P/A.lean
+++ P/A.lean
@@ -7,5 +7,5 @@
 /-- A square. -/
 theorem held : IsSq 1525225 := by
-  sorry
+  exact ⟨1235, rfl⟩
 
 /-- A square. -/','cc823899e2054b43103dd910632796dc',20,'waiting',1.79886818016230845456e+09);
INSERT INTO "proposal" VALUES(3,'held_plan','plan','planner','held for your review','[{"lemmas": [{"lean": "theorem held_plan_step : IsSq (1537599 + 1)", "prose": "A square.", "sketch": "Give the root.", "uses": [], "source": ""}], "uses": [["held_plan", ["held_plan_step"]]], "reason": "It is the same."}, [["held_plan", "sketch", "It is the same."]]]','--- P/A.lean
+++ P/A.lean
@@ -25,7 +25,13 @@
   exact ⟨1239, rfl⟩
+
+/-- A square.
+
+Proof sketch: Give the root. -/
+theorem held_plan_step : IsSq (1537599 + 1) := by
+  sorry
 
 /-- A square. -/
 theorem held_plan : IsSq 1537600 := by
-  sorry
+  sorry -- uses: held_plan_step
 
 /-- A square.','7db1acadc9fa9798c5980565261bfc2d',23,'waiting',1.79886818070977902404e+09);
INSERT INTO "proposal" VALUES(4,'stated','target','blueprinter','compare its Lean with the source','','source                                         │ Lean
a, paper.tex:1                                 │ theorem stated : ∃ r : Nat, r * r = 1542564
The number 1542564 is a square.                │

The Lean, as a model read it without the source:
Some number squared is 1542564.','',NULL,'waiting',1.79886819201987338068e+09);
CREATE TABLE reply (
	attempt INTEGER NOT NULL, 
	turn VARCHAR NOT NULL, 
	value VARCHAR NOT NULL, 
	PRIMARY KEY (attempt, turn)
);
INSERT INTO "reply" VALUES(23,'1840e971a525.1.0.50000','{"content": [{"id": "toolu_15_0", "input": {"lemmas": [{"lean": "theorem held_plan_step : IsSq (1537599 + 1)", "prose": "A square.", "sketch": "Give the root."}], "target_uses": ["held_plan_step"], "target_sketch": "It is the same."}, "name": "submit_plan", "type": "tool_use"}], "stop_reason": "tool_use", "tokens": 2279}');
INSERT INTO "reply" VALUES(23,'9f334f18968a.1.0.50000','{"content": [{"id": "toolu_16_0", "input": {"reason": "It does.", "yes": true}, "name": "answer", "type": "tool_use"}], "stop_reason": "tool_use", "tokens": 453}');
INSERT INTO "reply" VALUES(26,'e3d393ae2f49.1.0.50000','{"content": [{"id": "toolu_20_0", "input": {"proof": "exact \u27e81, rfl\u27e9"}, "name": "check", "type": "tool_use"}], "stop_reason": "tool_use", "tokens": 2906}');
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
INSERT INTO "revision" VALUES(1,'operator','proof','typed','proved typed','{"P/A.lean":[{"old":"  sorry\n","new":"  exact ⟨1239, rfl⟩\n","at":414,"lead":"Nat) : Prop := ∃ r, r * r = n\n\n/-- A square. -/\ntheorem given_up : IsSq 1522756 := by\n  sorry\n\n/-- A square. -/\ntheorem held : IsSq 1525225 := by\n  sorry\n\n/-- A square. -/\ntheorem rejected : IsSq 1527696 := by\n  sorry\n\n/-- A square. -/\ntheorem undone : IsSq 1530169 := by\n  sorry\n\n/-- A square. -/\ntheorem interrupted : IsSq 1532644 := by\n  sorry\n\n/-- A square. -/\ntheorem typed : IsSq 1535121 := by\n","trail":"\n/-- A square. -/\ntheorem held_plan : IsSq 1537600 := by\n  sorry\n\n/-- A square. -/\ntheorem refined : IsSq 1540081 := by\n  sorry\n\ntheorem wrong (n : Nat) : n / 2 < n := by\n  sorry\n\ntheorem amended (n : Nat) : 0 < n := by\n  sorry\n"}]}','--- P/A.lean
+++ P/A.lean
@@ -23,5 +23,5 @@
 /-- A square. -/
 theorem typed : IsSq 1535121 := by
-  sorry
+  exact ⟨1239, rfl⟩
 
 /-- A square. -/','applied','',NULL,'["typed"]','[]','{"typed": "proved"}',1.79886814666933083535e+09);
INSERT INTO "revision" VALUES(2,'operator','hypothesis','amended','assumed (h : n ≠ 0) in amended','{"P/A.lean":[{"old":"theorem amended (n : Nat) : 0 < n := by\n","new":"theorem amended (n : Nat) (h : n ≠ 0) : 0 < n := by\n","at":614,"lead":"696 := by\n  sorry\n\n/-- A square. -/\ntheorem undone : IsSq 1530169 := by\n  sorry\n\n/-- A square. -/\ntheorem interrupted : IsSq 1532644 := by\n  sorry\n\n/-- A square. -/\ntheorem typed : IsSq 1535121 := by\n  exact ⟨1239, rfl⟩\n\n/-- A square. -/\ntheorem held_plan : IsSq 1537600 := by\n  sorry\n\n/-- A square. -/\ntheorem refined : IsSq 1540081 := by\n  sorry\n\ntheorem wrong (n : Nat) : n / 2 < n := by\n  sorry\n\n","trail":"  sorry\n"}]}','--- P/A.lean
+++ P/A.lean
@@ -36,4 +36,4 @@
   sorry
 
-theorem amended (n : Nat) : 0 < n := by
+theorem amended (n : Nat) (h : n ≠ 0) : 0 < n := by
   sorry','applied','',NULL,'["amended"]','[["amendment", 1]]','{}',1.79886815056208443646e+09);
INSERT INTO "revision" VALUES(3,'operator','hint','given_up','hint for given_up: Try 1234.','{}','','applied','',NULL,'["given_up"]','[["note", 1]]','{}',1.79886815262024641033e+09);
INSERT INTO "revision" VALUES(4,'automation','proof','amended','proved amended','{"P/A.lean":[{"old":"  sorry\n","new":"  omega\n","at":666,"lead":" IsSq 1530169 := by\n  sorry\n\n/-- A square. -/\ntheorem interrupted : IsSq 1532644 := by\n  sorry\n\n/-- A square. -/\ntheorem typed : IsSq 1535121 := by\n  exact ⟨1239, rfl⟩\n\n/-- A square. -/\ntheorem held_plan : IsSq 1537600 := by\n  sorry\n\n/-- A square. -/\ntheorem refined : IsSq 1540081 := by\n  sorry\n\ntheorem wrong (n : Nat) : n / 2 < n := by\n  sorry\n\ntheorem amended (n : Nat) (h : n ≠ 0) : 0 < n := by\n","trail":""}]}','--- P/A.lean
+++ P/A.lean
@@ -37,3 +37,3 @@
 
 theorem amended (n : Nat) (h : n ≠ 0) : 0 < n := by
-  sorry
+  omega','applied','',NULL,'["amended"]','[]','{"amended": "proved"}',1.79886816050176405901e+09);
INSERT INTO "revision" VALUES(5,'claude-opus-5-6','proof','undone','proved undone','{"P/A.lean":[{"old":"  sorry\n","new":"  exact ⟨1237, rfl⟩\n","at":286,"lead":"def IsSq (n : Nat) : Prop := ∃ r, r * r = n\n\n/-- A square. -/\ntheorem given_up : IsSq 1522756 := by\n  sorry\n\n/-- A square. -/\ntheorem held : IsSq 1525225 := by\n  sorry\n\n/-- A square. -/\ntheorem rejected : IsSq 1527696 := by\n  sorry\n\n/-- A square. -/\ntheorem undone : IsSq 1530169 := by\n","trail":"\n/-- A square. -/\ntheorem interrupted : IsSq 1532644 := by\n  sorry\n\n/-- A square. -/\ntheorem typed : IsSq 1535121 := by\n  exact ⟨1239, rfl⟩\n\n/-- A square. -/\ntheorem held_plan : IsSq 1537600 := by\n  sorry\n\n/-- A square. -/\ntheorem refined : IsSq 1540081 := by\n  sorry\n\ntheorem wrong (n : Nat) : n / 2 < n := by\n  sorry\n\ntheorem amended (n : Nat) (h : n ≠ 0) : 0 < n := by\n  omega\n"}]}','--- P/A.lean
+++ P/A.lean
@@ -15,5 +15,5 @@
 /-- A square. -/
 theorem undone : IsSq 1530169 := by
-  sorry
+  exact ⟨1237, rfl⟩
 
 /-- A square. -/','undone','',NULL,'["undone"]','[]','{"undone": "proved"}',1.79886816295421910283e+09);
INSERT INTO "revision" VALUES(6,'planner','plan','refined','plan of refined: refined_step','{"P/A.lean":[{"old":"","new":"/-- A square.\n\nProof sketch: Give the root. -/\ntheorem refined_step : IsSq (1540080 + 1) := by\n  sorry\n\n","at":512,"lead":" A square. -/\ntheorem held : IsSq 1525225 := by\n  sorry\n\n/-- A square. -/\ntheorem rejected : IsSq 1527696 := by\n  sorry\n\n/-- A square. -/\ntheorem undone : IsSq 1530169 := by\n  exact ⟨1237, rfl⟩\n\n/-- A square. -/\ntheorem interrupted : IsSq 1532644 := by\n  sorry\n\n/-- A square. -/\ntheorem typed : IsSq 1535121 := by\n  exact ⟨1239, rfl⟩\n\n/-- A square. -/\ntheorem held_plan : IsSq 1537600 := by\n  sorry\n\n","trail":"/-- A square. -/\ntheorem refined : IsSq 1540081 := by\n  sorry -- uses: refined_step\n\ntheorem wrong (n : Nat) : n / 2 < n := by\n  sorry\n\ntheorem amended (n : Nat) (h : n ≠ 0) : 0 < n := by\n  omega\n"},{"old":"  sorry\n","new":"  sorry -- uses: refined_step\n","at":670,"lead":"q 1530169 := by\n  exact ⟨1237, rfl⟩\n\n/-- A square. -/\ntheorem interrupted : IsSq 1532644 := by\n  sorry\n\n/-- A square. -/\ntheorem typed : IsSq 1535121 := by\n  exact ⟨1239, rfl⟩\n\n/-- A square. -/\ntheorem held_plan : IsSq 1537600 := by\n  sorry\n\n/-- A square.\n\nProof sketch: Give the root. -/\ntheorem refined_step : IsSq (1540080 + 1) := by\n  sorry\n\n/-- A square. -/\ntheorem refined : IsSq 1540081 := by\n","trail":"\ntheorem wrong (n : Nat) : n / 2 < n := by\n  sorry\n\ntheorem amended (n : Nat) (h : n ≠ 0) : 0 < n := by\n  omega\n"}]}','--- P/A.lean
+++ P/A.lean
@@ -29,7 +29,13 @@
+  sorry
+
+/-- A square.
+
+Proof sketch: Give the root. -/
+theorem refined_step : IsSq (1540080 + 1) := by
   sorry
 
 /-- A square. -/
 theorem refined : IsSq 1540081 := by
-  sorry
+  sorry -- uses: refined_step
 
 theorem wrong (n : Nat) : n / 2 < n := by','applied','',NULL,'["refined", "refined_step"]','[]','{"refined_step": "open"}',1.79886816328653740887e+09);
INSERT INTO "revision" VALUES(7,'automation','proof','refined','proved refined','{"P/A.lean":[{"old":"  sorry -- uses: refined_step\n","new":"  grind [refined_step]\n","at":670,"lead":"q 1530169 := by\n  exact ⟨1237, rfl⟩\n\n/-- A square. -/\ntheorem interrupted : IsSq 1532644 := by\n  sorry\n\n/-- A square. -/\ntheorem typed : IsSq 1535121 := by\n  exact ⟨1239, rfl⟩\n\n/-- A square. -/\ntheorem held_plan : IsSq 1537600 := by\n  sorry\n\n/-- A square.\n\nProof sketch: Give the root. -/\ntheorem refined_step : IsSq (1540080 + 1) := by\n  sorry\n\n/-- A square. -/\ntheorem refined : IsSq 1540081 := by\n","trail":"\ntheorem wrong (n : Nat) : n / 2 < n := by\n  sorry\n\ntheorem amended (n : Nat) (h : n ≠ 0) : 0 < n := by\n  omega\n"}]}','--- P/A.lean
+++ P/A.lean
@@ -37,5 +37,5 @@
 /-- A square. -/
 theorem refined : IsSq 1540081 := by
-  sorry -- uses: refined_step
+  grind [refined_step]
 
 theorem wrong (n : Nat) : n / 2 < n := by','applied','',NULL,'["refined"]','[]','{"refined": "conditional"}',1.79886816531508398056e+09);
INSERT INTO "revision" VALUES(8,'operator','undo','undone','undid 5: proved undone','{"P/A.lean":[{"old":"  exact ⟨1237, rfl⟩\n","new":"  sorry\n","at":286,"lead":"def IsSq (n : Nat) : Prop := ∃ r, r * r = n\n\n/-- A square. -/\ntheorem given_up : IsSq 1522756 := by\n  sorry\n\n/-- A square. -/\ntheorem held : IsSq 1525225 := by\n  sorry\n\n/-- A square. -/\ntheorem rejected : IsSq 1527696 := by\n  sorry\n\n/-- A square. -/\ntheorem undone : IsSq 1530169 := by\n","trail":"\n/-- A square. -/\ntheorem interrupted : IsSq 1532644 := by\n  sorry\n\n/-- A square. -/\ntheorem typed : IsSq 1535121 := by\n  exact ⟨1239, rfl⟩\n\n/-- A square. -/\ntheorem held_plan : IsSq 1537600 := by\n  sorry\n\n/-- A square.\n\nProof sketch: Give the root. -/\ntheorem refined_step : IsSq (1540080 + 1) := by\n  sorry\n\n/-- A square. -/\ntheorem refined : IsSq 1540081 := by\n  grind [refined_step]\n\ntheorem wron"}]}','--- P/A.lean
+++ P/A.lean
@@ -15,5 +15,5 @@
 /-- A square. -/
 theorem undone : IsSq 1530169 := by
-  exact ⟨1237, rfl⟩
+  sorry
 
 /-- A square. -/','applied','',5,'["undone"]','[["revision", 5]]','{"undone": "stuck"}',1.79886817233981347085e+09);
INSERT INTO "revision" VALUES(9,'blueprinter','blueprint','','blueprint of paper.tex','{"P/Paper.lean":[{"old":"","new":"/-- It is a square.\n\nProof sketch: Give the root. -/\ntheorem stated : ∃ r : Nat, r * r = 1542564 := by\n  sorry\n","at":0,"lead":"","trail":""}]}','--- P/Paper.lean
+++ P/Paper.lean
@@ -0,0 +1,5 @@
+/-- It is a square.
+
+Proof sketch: Give the root. -/
+theorem stated : ∃ r : Nat, r * r = 1542564 := by
+  sorry','applied','',NULL,'["stated"]','[]','{"stated": "open"}',1.79886819199313306803e+09);
CREATE TABLE shown (
	name VARCHAR NOT NULL, 
	version INTEGER NOT NULL, 
	value VARCHAR NOT NULL, 
	PRIMARY KEY (name)
);
INSERT INTO "shown" VALUES('held',46,'{"node":{"name":"held","kind":"theorem","module":"P.A","file":"P/A.lean","line":8,"text":"/-- A square. -/\ntheorem held : IsSq 1525225 := by\n  sorry","statement":"theorem held : IsSq 1525225","prose":"A square.","uses":["IsSq"],"about":["IsSq"],"holes":[{"line":9,"goals":["⊢ IsSq 1525225"]}],"axioms":["sorryAx"],"type_hash":"1044790754","question":"34f32438b9ffb77dfd07fb5830b6602e","surroundings":"3f051647c41c39b6cec3d57884525116"},"status":"open","target":true}');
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
INSERT INTO "spend" VALUES(1,5,'given_up','prover','claude-sonnet-5-6',0.005918,2739,44,0,0,1,1.79886816226479792591e+09);
INSERT INTO "spend" VALUES(2,9,'wrong','refiner','claude-opus-5-6',0.010116,2364,33,0,0,1,1.79886816228355860707e+09);
INSERT INTO "spend" VALUES(3,7,'undone','prover','claude-opus-5-6',0.011812,2848,21,0,0,1,1.79886816229543399815e+09);
INSERT INTO "spend" VALUES(4,10,'refined','prover','claude-opus-5-6',0.012824,2986,44,0,0,1,1.79886816231618881225e+09);
INSERT INTO "spend" VALUES(5,11,'given_up','planner','claude-sonnet-5-6',0.00431,1990,33,0,0,1,1.79886816288336133951e+09);
INSERT INTO "spend" VALUES(6,12,'refined','planner','claude-opus-5-6',0.010464,2241,75,0,0,1,1.79886816291493463514e+09);
INSERT INTO "spend" VALUES(7,12,'refined','check','claude-sonnet-5-6',0.00109,430,23,0,0,1,1.79886816326310157781e+09);
INSERT INTO "spend" VALUES(8,15,'refined_step','prover','claude-opus-5-6',0.013248,3092,44,0,0,1,1.7988681653643341065e+09);
INSERT INTO "spend" VALUES(9,15,'refined_step','check','claude-sonnet-5-6',0.001118,444,23,0,0,1,1.79886816538660216334e+09);
INSERT INTO "spend" VALUES(10,15,'refined_step','check','claude-sonnet-5-6',0.001084,427,23,0,0,1,1.79886816541331577296e+09);
INSERT INTO "spend" VALUES(11,16,'refined','refiner','claude-opus-5-6',0.011812,2788,33,0,0,1,1.79886816547915101048e+09);
INSERT INTO "spend" VALUES(12,21,'rejected','prover','claude-opus-5-6',0.01166,2810,21,0,0,1,1.79886817952216267581e+09);
INSERT INTO "spend" VALUES(13,20,'held','prover','claude-opus-5-6',0.011512,2773,21,0,0,1,1.79886817952941274649e+09);
INSERT INTO "spend" VALUES(14,22,'held_plan','prover','claude-opus-5-6',0.012668,2947,44,0,0,1,1.79886817955323696132e+09);
INSERT INTO "spend" VALUES(15,23,'held_plan','planner','claude-opus-5-6',0.010332,2203,76,0,0,1,1.798868180141620636e+09);
INSERT INTO "spend" VALUES(16,23,'held_plan','check','claude-sonnet-5-6',0.00109,430,23,0,0,1,1.79886818062086606025e+09);
INSERT INTO "spend" VALUES(17,24,'paper.tex','blueprinter','claude-opus-5-6',0.010116,2184,69,0,0,1,1.79886819156086087221e+09);
INSERT INTO "spend" VALUES(18,24,'paper.tex','reviewer','claude-opus-5-6',0.001168,212,16,0,0,1,1.79886819191634798054e+09);
INSERT INTO "spend" VALUES(19,24,'paper.tex','reviewer','claude-opus-5-6',0.002852,598,23,0,0,1,1.79886819194183444981e+09);
INSERT INTO "spend" VALUES(20,26,'interrupted','prover','claude-opus-5-6',0.011944,2886,20,0,0,1,1.79886819959502387042e+09);
INSERT INTO "spend" VALUES(21,26,'interrupted','prover','claude-opus-5-6',6.56124999999999847233e-01,0,0,0,0,0,1.79886819983041429523e+09);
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
INSERT INTO "target" VALUES('given_up','P.A','P/A.lean','{"kind":"theorem","meanings":[{"name":"given_up","form":"c6908c08083b39906355729672e73d8d","text":"theorem given_up : IsSq 1522756","reaches":[1],"module":"P.A","source":""},{"name":"IsSq","form":"581f664eb25a0f23c7333a1715281a61","text":"def IsSq : Nat → Prop :=\nfun (n : Nat) => ∃ (r : Nat), r * r = n","reaches":[],"module":"P.A","source":"def IsSq (n : Nat) : Prop := ∃ r, r * r = n"}]}',0,'',1.79886814250258874887e+09);
INSERT INTO "target" VALUES('held','P.A','P/A.lean','{"kind":"theorem","meanings":[{"name":"held","form":"d6b3ef7b8dbf2b58da74e90e76679d0b","text":"theorem held : IsSq 1525225","reaches":[1],"module":"P.A","source":""},{"name":"IsSq","form":"581f664eb25a0f23c7333a1715281a61","text":"def IsSq : Nat → Prop :=\nfun (n : Nat) => ∃ (r : Nat), r * r = n","reaches":[],"module":"P.A","source":"def IsSq (n : Nat) : Prop := ∃ r, r * r = n"}]}',0,'',1.79886814250283241269e+09);
INSERT INTO "target" VALUES('rejected','P.A','P/A.lean','{"kind":"theorem","meanings":[{"name":"rejected","form":"65171a02bd2ed492644cc33bd91f9889","text":"theorem rejected : IsSq 1527696","reaches":[1],"module":"P.A","source":""},{"name":"IsSq","form":"581f664eb25a0f23c7333a1715281a61","text":"def IsSq : Nat → Prop :=\nfun (n : Nat) => ∃ (r : Nat), r * r = n","reaches":[],"module":"P.A","source":"def IsSq (n : Nat) : Prop := ∃ r, r * r = n"}]}',0,'',1.798868142502947092e+09);
INSERT INTO "target" VALUES('undone','P.A','P/A.lean','{"kind":"theorem","meanings":[{"name":"undone","form":"93a80d1b114be3fcdc7c786fc9fb7839","text":"theorem undone : IsSq 1530169","reaches":[1],"module":"P.A","source":""},{"name":"IsSq","form":"581f664eb25a0f23c7333a1715281a61","text":"def IsSq : Nat → Prop :=\nfun (n : Nat) => ∃ (r : Nat), r * r = n","reaches":[],"module":"P.A","source":"def IsSq (n : Nat) : Prop := ∃ r, r * r = n"}]}',0,'',1.79886814250303220751e+09);
INSERT INTO "target" VALUES('interrupted','P.A','P/A.lean','{"kind":"theorem","meanings":[{"name":"interrupted","form":"1a86c0b18c9f78ca9e3ab0a7653aefb4","text":"theorem interrupted : IsSq 1532644","reaches":[1],"module":"P.A","source":""},{"name":"IsSq","form":"581f664eb25a0f23c7333a1715281a61","text":"def IsSq : Nat → Prop :=\nfun (n : Nat) => ∃ (r : Nat), r * r = n","reaches":[],"module":"P.A","source":"def IsSq (n : Nat) : Prop := ∃ r, r * r = n"}]}',0,'',1.79886814250310707093e+09);
INSERT INTO "target" VALUES('typed','P.A','P/A.lean','{"kind":"theorem","meanings":[{"name":"typed","form":"7414469f9144766ee181f36aeeb4143f","text":"theorem typed : IsSq 1535121","reaches":[1],"module":"P.A","source":""},{"name":"IsSq","form":"581f664eb25a0f23c7333a1715281a61","text":"def IsSq : Nat → Prop :=\nfun (n : Nat) => ∃ (r : Nat), r * r = n","reaches":[],"module":"P.A","source":"def IsSq (n : Nat) : Prop := ∃ r, r * r = n"}]}',0,'',1.79886814250317978855e+09);
INSERT INTO "target" VALUES('held_plan','P.A','P/A.lean','{"kind":"theorem","meanings":[{"name":"held_plan","form":"74e3d7c37262640b95d9bb2b512e378a","text":"theorem held_plan : IsSq 1537600","reaches":[1],"module":"P.A","source":""},{"name":"IsSq","form":"581f664eb25a0f23c7333a1715281a61","text":"def IsSq : Nat → Prop :=\nfun (n : Nat) => ∃ (r : Nat), r * r = n","reaches":[],"module":"P.A","source":"def IsSq (n : Nat) : Prop := ∃ r, r * r = n"}]}',0,'',1.79886814250325036048e+09);
INSERT INTO "target" VALUES('refined','P.A','P/A.lean','{"kind":"theorem","meanings":[{"name":"refined","form":"efc3bc1180e128ab5e8292de41ec4c39","text":"theorem refined : IsSq 1540081","reaches":[1],"module":"P.A","source":""},{"name":"IsSq","form":"581f664eb25a0f23c7333a1715281a61","text":"def IsSq : Nat → Prop :=\nfun (n : Nat) => ∃ (r : Nat), r * r = n","reaches":[],"module":"P.A","source":"def IsSq (n : Nat) : Prop := ∃ r, r * r = n"}]}',0,'',1.79886814250334239008e+09);
INSERT INTO "target" VALUES('wrong','P.A','P/A.lean','{"kind":"theorem","meanings":[{"name":"wrong","form":"9a4eefb691729089a089c3ff99a451d8","text":"theorem wrong : ∀ (n : Nat), n / 2 < n","reaches":[],"module":"P.A","source":""}]}',0,'',1.7988681425075411797e+09);
INSERT INTO "target" VALUES('amended','P.A','P/A.lean','{"kind":"theorem","meanings":[{"name":"amended","form":"47fdb5f85aaa9dd1a5e4e8197f2b9df1","text":"theorem amended : ∀ (n : Nat), n ≠ 0 → 0 < n","reaches":[],"module":"P.A","source":""}]}',0,'',1.79886814250764584541e+09);
INSERT INTO "target" VALUES('stated','P.Paper','P/Paper.lean','',0,'pending',1.79886819201587820054e+09);
CREATE TABLE trace (
	id INTEGER NOT NULL, 
	attempt INTEGER NOT NULL, 
	kind VARCHAR NOT NULL, 
	text VARCHAR NOT NULL, 
	at FLOAT NOT NULL, 
	PRIMARY KEY (id)
);
INSERT INTO "trace" VALUES(1,2,'note','No proof found for hole 1.',1.79886815873095822337e+09);
INSERT INTO "trace" VALUES(2,3,'note','No proof found for hole 1.',1.79886815935577607157e+09);
INSERT INTO "trace" VALUES(3,4,'note','No proof found for hole 1.',1.79886816015898275372e+09);
INSERT INTO "trace" VALUES(4,8,'proof','omega',1.79886816023870396612e+09);
INSERT INTO "trace" VALUES(5,5,'call','give_up
verdict: proof too hard
obstacle: The square root has to be found first, and I cannot.',1.79886816282020020486e+09);
INSERT INTO "trace" VALUES(6,7,'call','submit
proof: exact ⟨1237, rfl⟩',1.79886816287380790716e+09);
INSERT INTO "trace" VALUES(7,9,'call','stop
reason: There is no smaller step that would help with this one.',1.798868162875701189e+09);
INSERT INTO "trace" VALUES(8,10,'call','give_up
verdict: proof too hard
obstacle: The square root has to be found first, and I cannot.',1.79886816288821816444e+09);
INSERT INTO "trace" VALUES(9,11,'call','stop
reason: There is no smaller step that would help with this one.',1.79886816290150928498e+09);
INSERT INTO "trace" VALUES(10,12,'call','submit_plan
lemmas: 
- lean: theorem refined_step : IsSq (1540080 + 1)
prose: A square.
sketch: Give the root.
target_uses: 
- refined_step
target_sketch: It is the same.',1.79886816296703076368e+09);
INSERT INTO "trace" VALUES(11,12,'call','answer
reason: It does.
yes: True',1.79886816327185964587e+09);
INSERT INTO "trace" VALUES(12,13,'note','No proof found for hole 1.',1.79886816415331935881e+09);
INSERT INTO "trace" VALUES(13,14,'proof','grind [refined_step]',1.79886816521577978141e+09);
INSERT INTO "trace" VALUES(14,15,'call','give_up
verdict: proof too hard
obstacle: The square root has to be found first, and I cannot.',1.79886816538518619539e+09);
INSERT INTO "trace" VALUES(15,15,'call','answer
reason: It does.
yes: True',1.79886816541171169281e+09);
INSERT INTO "trace" VALUES(16,15,'call','answer
reason: It does.
yes: True',1.7988681654276638031e+09);
INSERT INTO "trace" VALUES(17,16,'call','stop
reason: There is no smaller step that would help with this one.',1.79886816549198365212e+09);
INSERT INTO "trace" VALUES(18,17,'note','No proof found for hole 1.',1.79886817640025210383e+09);
INSERT INTO "trace" VALUES(19,18,'note','No proof found for hole 1.',1.79886817652372527119e+09);
INSERT INTO "trace" VALUES(20,19,'note','No proof found for hole 1.',1.79886817795973920821e+09);
INSERT INTO "trace" VALUES(21,21,'call','submit
proof: exact ⟨1236, rfl⟩',1.79886818001334285741e+09);
INSERT INTO "trace" VALUES(22,20,'call','submit
proof: exact ⟨1235, rfl⟩',1.79886818001642823216e+09);
INSERT INTO "trace" VALUES(23,22,'call','give_up
verdict: proof too hard
obstacle: The square root has to be found first, and I cannot.',1.79886818010274434093e+09);
INSERT INTO "trace" VALUES(24,23,'call','submit_plan
lemmas: 
- lean: theorem held_plan_step : IsSq (1537599 + 1)
prose: A square.
sketch: Give the root.
target_uses: 
- held_plan_step
target_sketch: It is the same.',1.79886818015348458289e+09);
INSERT INTO "trace" VALUES(25,23,'call','answer
reason: It does.
yes: True',1.7988681806757378578e+09);
INSERT INTO "trace" VALUES(26,24,'call','submit_blueprint
entries: 
- lean: theorem stated : ∃ r : Nat, r * r = 1542564
prose: It is a square.
sketch: Give the root.
source: a
targets: 
- stated',1.79886819172978329657e+09);
INSERT INTO "trace" VALUES(27,24,'reviewer says','Some number squared is 1542564.',1798868191.93481);
INSERT INTO "trace" VALUES(28,24,'call','answer
reason: It does.
yes: True',1.79886819195374131202e+09);
INSERT INTO "trace" VALUES(29,25,'note','No proof found for hole 1.',1.7988681970406420231e+09);
INSERT INTO "trace" VALUES(30,26,'call','check
proof: exact ⟨1, rfl⟩',1.79886819979966664307e+09);
INSERT INTO "trace" VALUES(31,26,'result','Errors:

at `(exact ⟨1, rfl⟩)`: Application type mismatch: The argument
  rfl
has type
  ?m.9 = ?m.9
but is expected to have type
  1 * 1 = 1532644
in the application
  Exists.intro 1 rfl',1.79886819982314372055e+09);
CREATE TABLE verdict (
	fingerprint VARCHAR NOT NULL, 
	value VARCHAR NOT NULL, 
	PRIMARY KEY (fingerprint)
);
CREATE TABLE written (
	name VARCHAR NOT NULL, 
	digest VARCHAR NOT NULL, 
	author VARCHAR NOT NULL, 
	PRIMARY KEY (name, digest)
);
INSERT INTO "written" VALUES('refined_step','94a1282dcbcba45cab3aac2c9c96a68c','planner');
INSERT INTO "written" VALUES('stated','6fc8471af5ff75da0b55d36a82216519','blueprinter');
CREATE INDEX ix_attempt_node ON attempt (node);
CREATE INDEX ix_trace_attempt ON trace (attempt);
CREATE INDEX ix_spend_attempt ON spend (attempt);
CREATE INDEX ix_spend_node ON spend (node);
CREATE INDEX ix_note_node ON note (node);
CREATE INDEX ix_shown_version ON shown (version);
COMMIT;
