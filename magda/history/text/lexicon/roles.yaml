# What each word or phrase does in a sentence. Entries are separated by commas, singular and in American spelling.
# A word that is not here, nor guessed from its ending in words.py, keeps its clause from being understood.

# Joints between phrases
stop: >
  but, however, although, though, whereas, while, whilst, otherwise, except, except for, apart from, aside from,
  other than, besides, save for, despite, in spite of, notwithstanding, nevertheless, nonetheless, therefore, hence,
  thus, so, instead, whereupon, because, albeit, regardless of, in addition to, not only
comma: which, where, when, then
and: and, plus, as well as, along with, together with, also with
or: or, nor, and / or
versus: versus
with: >
  with, accompanied by, associated with, complicated by, containing, who
cause: >
  due to, because of, owing to, secondary to, caused by, causing, resulting in, resulting from, leading to, related to,
  attributable to, attributed to, explained by, accounting for, after, following, given the, in view of, in light of,
  in the setting of, in the context of, on account of, as a result of, obscured by, limited by, compared to,
  compared with, in comparison to, in comparison with, relative to, superimposed on, superimposed upon, leaving,
  producing, replaced by, on a background of, near the, underlying the

# Denials
deny: >
  no, without, nil, neither, zero, rather than, instead of, as opposed to, uncomplicated by, unaccompanied by
not: not, never, no longer, no more, cannot, fail to, failed to, failing to, failure to, unable to
hardly: difficult to, hard to, impossible to, not possible to, insufficient to, hardly, barely, scarcely, poorly
absent: >
  absent, absence, none, negative, false, nonexistent, undetectable, inapparent, invisible, denied, lack, lacking,
  free
gone: >
  resolved, resolution, cleared, clearance, clearing of, disappeared, disappearance, gone, vanished, removed, removal,
  withdrawn, evacuated, reabsorbed, resorbed, dissipated, eliminated, abated, went away, completely drained,
  fully drained, drained completely, drained to dryness, settled
partly: >
  partial, partially, partly, in part, nearly, almost, incomplete, incompletely, mostly, largely, predominantly,
  substantially, substantial, subtotal, virtually, practically, essentially, somewhat, slightly, slow, slowly, gradual,
  gradually, all but, mainly, most of, much of, some, further, marginally, minimally, near, number percent
exclude: exclude, rule out, ruling out, excluding, exclusion, discount, dismiss
excluded: >
  excluded, excludes, ruled out, rules out, discounted, disproved, disproven, refuted, dismissed, eliminates, negated,
  disproves, refutes
normal: normal, unremarkable, clear, intact, sharp, satisfactory

# Doubt
hedge: >
  possible, possibly, possibility, probable, probably, likely, perhaps, maybe, question, questionable, questionably,
  questioned, query, suspect, suspected, borderline, equivocal, presumed, presumably, presumptive, favor, favored,
  favoring, consider, considered, consideration, indeterminate, uncertain, unsure, not sure, not certain, not clear if,
  not clear whether, unclear if, unclear whether, potentially, conceivably, thought to, felt to, believed to,
  inconclusive, provisional, tentative, arguably, apparently, impending, not sure if, not sure whether, unsure if,
  unsure whether, uncertain if, uncertain whether, question whether, wonder if, seemingly, looks like, look like,
  seems to be, until proven otherwise, until proved otherwise, not diagnostic of, not diagnostic for, plausible,
  plausibly, favorite, presume, putative
suggest: >
  suggest, suggesting, suggestive, suggestion, suggested, suspicious, suspicion, concern, concerning, concerned,
  worrisome, worrying, hint
may: may, might, could, would
mean: >
  represent, representing, reflect, reflecting, indicate, indicating, indicative, consistent with, compatible with,
  in keeping with, typical, characteristic, diagnostic, specific for, support, supporting, signify, denote, imply,
  amounting to, correspond, corresponding, compatible, consistent, equals, constitute, corresponding to, typical of,
  typical for, in line with, amount to, representative, fit with, fitting with, in accordance with, attest to, point to,
  pointing to
example: such as, including, include, namely, for example
differential: differential, possibilities, considerations, less likely, alternatively, etiologies
unlikely: >
  unlikely, improbable, doubt, doubtful, low suspicion, low probability, low likelihood, low concern, against,
  inconsistent with, incompatible with, atypical for, unconvincing, little evidence, insufficient evidence, unknown,
  misdiagnosed, erroneously, wrongly, falsely, spurious, artifactual, allegedly, supposedly, mistaken, confused with,
  like, not convinced, unconvinced, not persuaded, not thought, skin fold, skinfold, nipple shadow, composite shadow,
  summation shadow, misread, overcalled, mislabeled, questionably real, in error, by mistake

# Not about this patient's chest today
ask: >
  if, whether, unless, until, in case, in the event, lest, risk, chance, danger, prevent, preventing, prevention,
  prophylaxis, prophylactic, avoid, avoiding, precaution, vaccine, vaccination, vaccinated, immunization, jab, screen,
  screening, screened, evaluate, evaluating, evaluation, evaluated, assess, assessing, assessed, assessment, reassess,
  check, checking, checked, look for, looking for, looked for, search, monitor, monitored, monitoring, watch, observe,
  surveillance, test, tested, testing, workup, work up, worked up, investigate, investigation, investigated, detect,
  detecting, detection, sensitive, insensitive, sensitivity, obscure, obscuring, hide, conceal, miss, missed,
  overlooked, occur, can, will, should, must, need to, needs to, has to, to be excluded, to be ruled out,
  being ruled out, consent, consented, warn, warned, warning, counsel, counseled, counseling, educated, education,
  leaflet, information, advice, advised about, advised of, explained, aware of, beware, worried, worry, fear, afraid,
  anxious, asked, asking, comment, request, requested, pending, awaiting, awaited, await, contact, exposure, exposed,
  clinic, protocol, pathway, bundle, guideline, criteria, score, team, nurse, service, program, mimic, mimicking,
  simulate, simulating, resemble, resembling, masquerading, prone to, susceptible, predisposed, predispose,
  predisposing, potential, hypothetical, theoretical, future, expected, anticipated, to confirm, to ensure, ensure,
  to document, to verify, to determine, to establish, to demonstrate, return for, seek, complications include,
  complications including, known complication, recognized complication, common complication, possible complication,
  rare complication, can cause, may cause, could cause, may lead to, may develop, might develop, could develop,
  may occur, unticked, recommend, recommended, advise, advised, correlate, correlation, common, commonly, usually,
  often, typically, status, characterize, characterise, characterization, characterisation, delineate, clarify,
  quantify, see below, see above, as above, as below, see text, see report, is there, are there, endemic, epidemic,
  prevalence, prevalent, outbreak, vaccinate, immunize, immunise, immunisation, rule in, reevaluate, recheck, alert for,
  vigilant, guard against, mantoux, quantiferon, igra, ppd, questionnaire, registry, trial, patient thinks,
  patient believes, he thinks, she thinks
relative: >
  family history, family, mother, father, sister, brother, parent, sibling, son, daughter, aunt, uncle, wife, husband,
  spouse, partner, grandmother, grandfather, grandparent, grandson, granddaughter, grandchild, grandma, grandpa, cousin,
  niece, nephew, mum, mom, dad, friend, girlfriend, boyfriend, roommate, flatmate, housemate, cellmate, neighbor,
  colleague, coworker, classmate, relative, maternal, paternal, twin, household, her child, his child, children, donor,
  patients, people
patient: patient, he, she, man, woman, male, female, gentleman, lady, boy, girl, himself, herself
past: >
  history, old, healed, remote, latent, inactive, quiescent, sequela, sequelae, status post, past, former, formerly,
  childhood, as a child, as a baby, as a teenager, year ago, month ago, last year, treated, cured, recovered,
  repair, repaired, resected, resection, excised, excision, burnt out, united, survivor, remission,
  calendar year, post, completed treatment, completed therapy
earlier: prior, previous, previously, earlier, before, preceding, initial, initially, last, originally
elsewhere: >
  abdomen, abdominal, liver, hepatic, kidney, renal, adrenal, spleen, splenic, pancreas, pancreatic, bowel, colon,
  colonic, rectal, bladder, prostate, ovary, ovarian, uterine, pelvis, pelvic, brain, cerebral, skull, head, face,
  facial, scalp, orbital, periorbital, nasal, ear, laryngeal, vocal, neck, thyroid, parotid, breast, axilla, axillary,
  skin, cutaneous, leg, ankle, foot, feet, knee, hip, thigh, calf, calves, shin, femur, femoral, tibia, tibial, arm,
  elbow, wrist, hand, finger, toe, limb, extremity, pedal, sacral, scrotal, groin, inguinal, umbilical, pitting, joint,
  marrow, pericardial, pericardium, myocardial, fatty, anesthetic, lidocaine, lignocaine, rheumatoid, chemotherapy,
  lead, wire, cannula, macular, retroperitoneal, radius, ulna, fibula, metacarpal, metatarsal, scaphoid, mandible,
  patella, calcaneus, forearm, nof, tooth, eyelid, lip, tongue, testicular, gastric, peripherally

# Signs that the thing is there
"yes": >
  yes, positive, true, confirmed, proven, diagnosed, no doubt, ruled in
seen: >
  seen, see, present, identified, identify, visible, visualized, visualize, evident, appreciated, appreciate,
  demonstrated, detected, apparent, noted, note, observed, found, find, shown, discernible, perceptible, detectable,
  appreciable, demonstrable, identifiable, depicted, documented, described, reported, revealed, delineated, elicited,
  reappeared, redeveloped, relapsed,
  recurred, appeared, occurred, reaccumulated, exist, redemonstrated, can be seen, can be identified,
  can be appreciated, can be detected, can be found, can be visualized, can be demonstrated, can be made out, made out,
  can see, can identify, can find, accumulated, reproduced, replicated, imaged, captured, displayed, exhibited,
  registered, encountered, spotted, picked up, discerned, recognized, noticed, noticeable, observable, perceived
remain: >
  stable, unchanged, persistent, persist, persisting, persisted, remain, remaining, again, ongoing, continued,
  continuing, unresolved, redemonstration, similar, static, unaltered, longstanding, established, just, only, known,
  persistence, stability, continues, reidentified, residue, remnant, no change, no interval change,
  no significant change, no significant interval change
change: >
  change, changed, increase, increased, increasing, decrease, decreased, decreasing, improve, improved, improving,
  improvement, worse, worsen, worsened, worsening, better, larger, smaller, bigger, progress, progressed, progression,
  progressing, progressive, regression, regressed, reduction, reduced, reducing, diminished, diminishing, grown, growth,
  grow, growing, enlarge, enlarging, enlarged, expanding, expansion, shrunk, shrinking, resolve, resolving, clearing,
  settling, subsiding, deterioration, deteriorated, difference, different, evolving, response, responding, less, more,
  recovering
size: >
  small, tiny, trace, minimal, mild, mildly, moderate, moderately, slight, minor, modest, shallow, severe, severely,
  marked, markedly, massive, huge, extensive, florid, dense, widespread, scant, trivial, sliver, few, several, multiple,
  numerous, innumerable, patchy, streaky, linear, subsegmental, basal, bibasal, basilar, bibasilar, biapical, miniscule,
  minuscule, medium, considerable, profound, enormous, apical, tension, number cm, number mm, insignificant, negligible,
  inconsequential, slim, faintest, voluminous, copious, gigantic, giant
large: large, big, new, chronic
left: left, lingula, lingular
right: right, middle lobe
both: bilateral, bilaterally, both, both side, either side, left and right, right and left
the: the, this, these, his, her, their, its

# Grammar
likewise: as has, as have, so has, so have
is: is, was, has been, had been, be, being, been, appears, seems, looks, become, became, does, did
are: are, were, have been, appear, seem, do
show: >
  has, have, had, having, show, showed, showing, demonstrate, demonstrating, reveal, revealing, confirm, confirming,
  develop, developed, sustained, suffered, presents, presented, presenting, reports, complains, complaining, there, got,
  display, exhibit, depict, contain, contracted, experienced, known to have, found to have, noted to have, grew,
  grown from, isolated from, yielded, discloses, disclosed, uncovered, came in with, comes in with, suffering from,
  suffers from, died of
of: of, about, regarding
for: for
at: >
  in, at, on, to, from, by, within, into, over, overlying, under, beneath, below, above, behind, along, around, across,
  throughout, through, between, beside, adjacent, surrounding, involving, affecting, abutting, upon, via, during, since,
  than, toward, towards, per, as, projecting, measuring, measure, extending, tracking, occupying, lying, located,
  situated, outside, inside, beyond, requiring, needing, overlie, overlies, project, extend, involve, affect, occupy,
  abut, surround, fill, outlining, arising, lie, sit, centered, next to, alongside, amid
evidence: >
  evidence, sign, feature, finding, appearance, area, focus, foci, region of, zone of, patch, presence, development,
  recurrence, reaccumulation, accumulation, degree, amount, component, element, episode, bout, picture, pattern,
  stigmata, manifestation, indication, proof, visualization, demonstration, diagnosis, case, those, that of, form, type,
  kind, onset, day history, week history, complaint, band, rim, layer, collection, any, changes, reactivation, relapse,
  flare, emergence, suggestion of a
care: >
  treat, treating, treatment, being treated, treated with, treated as, therapy, antibiotic, diuretic, diuresis, steroid,
  inhaler, nebulizer, oxygen, drain, drained, draining, drainage, tap, tapped, aspirated, thoracentesis, pleurodesis,
  decompressed, decompression, insertion, inserted, placed, placement, tube, catheter, pigtail, admitted, admission,
  readmitted, hospitalized, intubated, ventilated, manage, managed, management, continue, start, started, commenced,
  surgery, biopsy, biopsied, radiotherapy, physiotherapy, amoxicillin, amoxiclav, ceftriaxone, doxycycline,
  azithromycin, clarithromycin, levofloxacin, vancomycin, tazocin, furosemide, frusemide, lasix, notable, remarkable,
  exacerbation, follow up, resuscitated, diuresed, prescribed, receiving, cover, referred, transferred, seen for,
  aspirate, stented, ppm, bipap, cpap, niv, neb, prednisolone, prednisone, meropenem, piperacillin, tazobactam,
  cefepime, augmentin, rifampicin, isoniazid, talc, suction, followed up, on treatment, on therapy, under treatment,
  amox, taz, zosyn, vanc, azithro, doxy, cefuroxime, cefazolin, cefotaxime, ceftazidime, linezolid, gentamicin,
  metronidazole, ethambutol, pyrazinamide, rifampin, ripe, hrze, akt, dots, bumetanide, torsemide, spironolactone, gtn,
  nitrate, dexamethasone, hydrocortisone, salbutamol, cont, diuresing, diurese, thoracocentesis, decortication, vats,
  analgesia, conservative, hfnc, consult, consulted, rehab, physio, need, needed, require, required, amenable,
  defaulted, isolation, regimen

# Words that change nothing
thing: >
  abnormality, disease, process, pathology, disorder, condition, problem, issue, complication, lesion, opacity,
  opacification, density, shadowing, marking, scar, scarring, granuloma, calcification, cavity, cavitation, cyst, bulla,
  bullae, bleb, thickening, blunting, congestion, cephalization, infection, inflammation, aspiration, hemorrhage,
  bleeding, contusion, injury, trauma, fall, malignancy, cancer, tumor, neoplasm, metastasis, metastases, node,
  embolism, embolus, infarct, abscess, empyema, collapse, shift, deviation, displacement, deformity, dislocation,
  elevation, flattening, hyperinflation, hyperexpansion, lucency, reticulation, honeycombing, nodularity, crowding,
  loss, level, bronchogram, haziness, prominence, fullness, tortuosity, obstruction, plugging, compression, effect,
  failure, overload, effusion, pneumothorax, consolidation, atelectasis, edema, pneumonia, infiltrate, nodule, mass,
  fracture, hernia, emphysema, fibrosis, cardiomegaly, tuberculosis, fever, cough, sputum, pain, dyspnea,
  breathlessness, shortness, wheeze, crackle, chill, rigor, sweat, nausea, vomiting, weight, hypoxia, sepsis, distress,
  symptom, asthma, diabetes, hypertension, fibrillation, smoker, smoking, pulse, sound, temperature, pressure,
  saturation, film, radiograph, study, exam, examination, image, imaging, view, projection, scan, ct, mri, pet,
  ultrasound, echo, report, result, comparison, line, device, pacemaker, stent, clip, port, tip, fold, artifact, nipple,
  rotation, technique, inspiration, effort, impression, conclusion, summary, opinion, list, plan, review, illness, day,
  week, month, year, hour, morning, night, time, age, hospital, ward, home, discharge, culture, smear, cause, etiology,
  source, operation, crepitus, leak, aeration, reexpansion, position, ratio, sarcoid, vessel, vasculature, vascularity,
  bone, structure, hypoinflation, hypoventilation, underinflation, overinflation, hyperaeration, infiltration,
  engorgement, redistribution, cuffing, kerley, meniscus, veiling, whiteout, haze, obscuration, obliteration,
  effacement, distortion, retraction, traction, tenting, eventration, herniation, dilatation, dilation, distension,
  ectasia, aneurysm, dissection, rupture, perforation, fistula, laceration, wound, stab, accident, collision, arrest,
  shock, syncope, palpitation, tachycardia, tachypnea, hypotension, desaturation, orthopnea, hemoptysis, malaise,
  fatigue, lethargy, confusion, delirium, dementia, stroke, angina, ischemia, infarction, anemia, obesity, habitus,
  reflux, arthritis, osteopenia, spur, osteophyte, hardware, valve, graft, bypass, cabg, transplant, suture, staple,
  implant, prosthesis, electrode, picc, defibrillator, copd, ards, aki, ckd, uti, ihd, cad, mi, pe, dvt, gerd, hiv, crp,
  wcc, wbc, bnp, ecg, abg, ctpa, hrct, icu, itu, ed, blood, pus, lymph, plaque, capping, spot, coin, crep, crepitation,
  rale, rhonchi, dullness, breathing, breath, entry, auscultation, percussion, observation, obs, sat, vital, appetite,
  travel, alcohol, occupation, course, dose, visit, presentation, arrival, transfer, site, location, series,
  combination, mixture, background, setting, context, addition, basis, reason, factor, detail, quality, penetration,
  interpretation, attention, contrast, intubation, extubation, ventilation, resuscitation, puncture, injection,
  ablation, repositioning, attempt, event, rules, genexpert, xpert, cbnaat, pcr, cytology, histology, troponin, dimer,
  lactate, sac, chronicity, irregularity, addendum, radiology, handover, diversion, hematoma, bruising, tenderness,
  swelling, phlegm, secretion, mucus, sternotomy, thoracotomy, anomaly, coil, foreign body, mycobacterium, bacillus,
  bacilli, organism, uip, nsip, bronchiectasis, diarrhea, headache, rash, cold, coryza, immunosuppression, pregnancy,
  dialysis, anticoagulation, vasculitis, lobectomy, mastectomy, pacing, stenting, tracheostomy, bronchoscopy, rta, rtc,
  mva, mvc, gram, gsw, assault, cpr, barotrauma, enema
place: >
  lung, pulmonary, pleural, chest, thorax, thoracic, hemithorax, lobe, lobar, zone, base, apex, apices, field, segment,
  hilum, hila, hilar, perihilar, rib, clavicle, sternum, scapula, spine, vertebra, humerus, shoulder, heart,
  mediastinal, cardiomediastinal, aortic, trachea, bronchus, airway, diaphragm, hemidiaphragm, fissure, angle, sulcus,
  sulci, recess, wall, parenchyma, interstitium, airspace, cardiopulmonary, midlung, hiatus, hiatal, stomach, esophagus,
  periphery, bronchi, bronchiole, artery, vein, arch, knob, knuckle, carina, ventricle, atrium, cupola, dome, gutter,
  cage, ribcage, skeleton, interspace, paratracheal, infrahilar, suprahilar, midzone, midline, respiratory, resp, cvs
quality: >
  number, percent, cm, mm, ml, liter, mg, one, two, three, four, five, six, seven, eight, nine, ten, first, second,
  third, fourth, fifth, sixth, seventh, eighth, ninth, tenth, eleventh, twelfth, half, single, double, solitary, other,
  another, additional, associated, accompanying, superimposed, underlying, coexisting, coexistent, concurrent,
  concomitant, resultant, consequent, subsequent, subjacent, neighboring, upper, lower, mid, middle, top, side, sided,
  size, sized, volume, extent, severity, silhouette, shadow, contour, outline, border, margin, diameter, caliber, shape,
  configuration, limit, range, space, region, portion, part, aspect, distribution, depth, air, gas, fluid, soft, tissue,
  bony, body, ground, glass, acute, subacute, active, recent, early, late, fresh, current, interval, interim, definite,
  definitive, convincing, obvious, overt, frank, gross, significant, sizable, sizeable, measurable, discrete, distinct,
  dominant, predominant, prominent, conspicuous, pronounced, subtle, faint, vague, hazy, ill, well, defined,
  circumscribed, marginated, round, ovoid, oval, smooth, irregular, spiculated, lobulated, solid, subsolid, cavitating,
  coarse, fine, thin, thick, flat, low, high, deep, wide, widening, narrow, long, short, diffuse, localized,
  generalized, scattered, isolated, confluent, homogeneous, heterogeneous, loculated, encysted, layering, flowing,
  dependent, passive, compressive, relaxation, obstructive, congestive, infective, reactive, degenerative,
  postoperative, operative, invasive, exudative, transudative, consolidative, infiltrative, restrictive, plate,
  platelike, bandlike, masslike, strand, streak, wedge, shaped, displaced, undisplaced, comminuted, angulated,
  depressed, healing, flail, sliding, rolling, fixed, simple, complex, complete, total, full, entire, whole, benign,
  malignant, recurrent, residual, developing, emerging, incipient, advanced, decompensated, flash, end, stage, grade,
  community, acquired, ventilator, procedure, postprocedure, postbiopsy, viral, covid, pneumocystis, organizing,
  resistant, drug, cell, squamous, open, closed, hyperinflated, hyperexpanded, expanded, inflated, aerated, elevated,
  blunted, unfolded, opaque, lucent, abnormal, erect, upright, supine, portable, bedside, ap, pa, repeat, serial, today,
  yesterday, tonight, overnight, now, here, overall, anywhere, elsewhere, greater, greatest, maximum, approximately, up,
  out, down, off, least, most, much, very, quite, rather, same, such, all, each, either, vascular, peripheral, central,
  anti, pre, sub, multi, bi, extra, good, poor, little, subpleural, retrocardiac, costophrenic, occult, specific,
  relevant, pertinent, focal, local, basic, acinar, axial, distal, medial, dorsal, costal, nodal, septal, mural, toxic,
  septic, cystic, co, semi, mixed, limited, mere, pure, main, major, lesser, inner, outer, front, back, next, later,
  latest, calcific, rounded, fluffy, stringy, wispy, curved, blurred, smudgy, lumpy, bulky, heavy, light, dark, bright,
  white, black, hard, firm, wet, dry, bloody, straw, colored, coloured, turbid, purulent, productive, sudden, rapid,
  abrupt, transient, intermittent, constant, aggressive, occlusive, resorptive, adhesive, cicatrizing, destructive,
  erosive, inflamed, infected, necrotizing, caseating, disseminated, reactivated, contained, trapped, entrapped,
  uncomplicated, complicated, unexplained, unspecified, undiagnosed, untreated, refractory, intractable, tender,
  radiographic, real, clinical, immediate, delayed, hypoinflated, underinflated, overinflated, incarcerated,
  strangulated, intrathoracic, impacted, overriding, buckle, hairline, stress, burst, crush, mdr, xdr, afb, mrsa, rsv,
  flu, influenza, legionella, klebsiella, mycoplasma, strep, staph, pseudomonas, lipoid, asbestos, radiation, induced,
  related, appearing, looking, based, filled, daily, bd, tds, od, iv, po, prn, bpm, kg, g, mmhg, mmol, cc, inch,
  centimeter, millimeter, quarter, tree, bud, x number, op, traumatic, accentuated, exaggerated, of unknown,
  of uncertain, of unclear, of indeterminate, hyper, hypo, hyperaerated, hyperlucent, decent, stubborn, appropriate,
  correct, poorly defined, poorly marginated, poorly circumscribed, draped, lobed, nice, clean, straight, oblique,
  transverse, spiral, bibasally, inhomogeneous, inhomogenous, homogenous, nonspecific, untapped, subpulmonic, pocket,
  tract, lamellar, hydro, fibro, retro, para, peri, infra, supra, intra, inter, antero, postero, critical, urgent,
  emergent, important, incidental, working, primary, final, preliminary, wet read, likely cause, symptomatic,
  asymptomatic, spontaneous, iatrogenic, nosocomial, atypical, superadded, hospital acquired, failed, successful,
  unsuccessful, capsule, airborne, cavitary, ll, ul, miliary, smear positive, sputum positive, confirmatory,
  sensitive to, fibrocavitary, reticulonodular, bronchovascular, ae, without contrast, without iv contrast,
  without intravenous contrast, with and without contrast, no contrast
filler: >
  a, an, i, we, it, they, that, also, still, yet, even, too, already, indeed, please, clearly, definitely, completely,
  fully, entirely, totally, currently, specifically, particular, in particular, ever, thereof, else, think, believe,
  able, xxxx, xxx, redacted, really, you, my, our, me, us, him, them, please note, of note, incidentally, best, once,
  soon, always, anyway, raise, raises, raising, raised, make, made, give, giving, said, told, informed, discussed, felt,
  thought, look, seemed, doing, going, come, came, together, respectively, alone, itself, dr, doctor, mr, mrs, ms,
  radiologist, phoned, telephoned, communicated, notified, conveyed, relayed, updated, reviewed, called, paged,
  acknowledged, handed, obtained, performed, done, taken, whose, consultant, registrar, reg, resident, attending,
  physician, clinician, surgeon, am, pm, quick, brief, read, reads, reading, say, says, mentions, mentioned, states,
  stated, given, according, kindly, thanks, thank, unfortunately, at least, returned to, back to, signed, dictated,
  verified, transcribed, approved, authorised, authorized, newly, due
