# Short words and words of chest reports that mark a language, and are not English words or ward shorthand.
Spanish: >
  el, los, las, del, una, sin, hay, ni, por, que, con, se, signos, derrame, derecho, derecha, izquierdo, izquierda,
  pulmonar, pulmonares, ausencia, ausente, observa, observan, descarta, evidencia, agudo, aguda, leve, hallazgos,
  cardiomegalia, atelectasia, neumotorax, neumonia, paciente, presenta, datos, imagen, negativo, probablemente,
  bilaterales
Portuguese: sem, nao, sinais, uma, direito, direita, esquerdo, esquerda, ausentes, pulmao, seios, livres
Italian: >
  il, della, delle, dei, degli, nel, nella, senza, segni, assenza, assente, nessun, nessuna, niente, versamento,
  pleurico, destro, destra, sinistro, sinistra, polmonare, polmonari, polmonite, pneumotorace, evidenza, lieve
French: >
  les, des, du, une, pas, aucun, aucune, avec, dans, sont, droit, droite, gauche, pulmonaire, pleurale, epanchement,
  poumon, poumons, signe, signes, pneumopathie, exclu, petit, minime, thoracique
German: >
  der, das, und, ist, nicht, kein, keine, keinen, keiner, ohne, mit, bei, ein, eine, einer, eines, nein, rechts,
  beidseits, erguss, pleuraerguss, herz, lunge, nachweis, hinweis, anhalt, ausgeschlossen, ausschluss, verdacht, auf,
  befund, kleiner, infiltrat, pneumonie, rechtsseitiger, linksseitiger, unauffaellig, zum, zur, vom
Dutch: geen, het, een, niet, zonder, voor, aanwijzingen, pleuravocht, longen, beiderzijds, nee, uitgesloten
Nordic: ingen, inga, inget, intet, ikke, inte, utan, uden, uten, och, og, tegn, tecken, ej, nej, ei, eller, ilmarintaa
Slavic: bez, nie, brak, cech, jest, oraz, odmy, nema, neni, znakova, znamek, vpravo, vlevo
Romanian: fara, nu, semne, drept, stang
Hungarian: nincs, nem, jobb, oldali
Turkish: yok, yoktur, izlenmedi, izlendi, saptanmadi, mevcut, ile, bulgu
Indonesian: tidak, tak, tampak, tanpa, ada, dengan, paru, kanan, kiri, maupun, tiada
Others: walang, hindi, hakuna, khong, nahi, nahin
# English notes have these too, in names and Latin, so each counts for half.
shared: de, la, le, di, da, do, en, et, y, e, un, al, es, est, ou, van, die, links, sans, non, dan, na, com, em, im
# Spelled alike in English and other languages, and so no sign of either
international: >
  no, a, an, i, in, is, was, has, do, of, on, at, to, as, we, be, so, me, cm, mm, ml, mg, ct, ap, pa, per, via,
  pneumothorax, edema, pneumonia, hernia, fibrosis, tuberculosis, pleural, bilateral, basal, apical, normal, hiatal,
  lobar, thorax, mediastinal, focal, minimal, absence, consolidation, fracture, nodule, probable, possible, stable,
  base, perihilar, hilar, central
