# Plain words, and what is written for them. Reports and guidelines' terms are both put into the plain words,
# so every guideline gains. The longest match wins, which is how "apical cap" escapes being pneumonia.

# Diseases
pneumothorax: ptx, ptxs, pntx, pnx, pthx, pneumo, pneumothoraces, pneumothoraxes, pneumothx
pneumothorax and hemothorax: hemopneumothorax, hemo pneumothorax, pneumohemothorax, hptx, hemoptx
hydropneumothorax and hydrothorax: hydropneumothorax, hydro pneumothorax
pneumonia: pna, cap, hap, vap, hcap, pneumonic, bpn
effusion: eff, effs, effn, effus, efn
pleural effusion: pleff, ple
consolidation: consol, consold, consolid, consoln
atelectasis: atx, atel, atelec, atelect, atelectases
cardiomegaly: cmg, cmegaly
pulmonary edema: apo, acpo, cpo
congestive heart failure: chf, ccf, lvf, adhf, congestive cardiac failure, congestive failure, left ventricular failure
heart failure: hf
tuberculosis: tb, tbc, koch, mtb
pulmonary tuberculosis: ptb
latent tuberculosis: ltbi
copd: coad, aecopd, iecopd, ecopd
interstitial lung disease: ild
pulmonary fibrosis: ipf
lung nodule: spn
lung cancer: nsclc, sclc, lung ca, ca lung, bronchogenic carcinoma
hiatal hernia: hh
fracture: fx, fxs, frx
infiltrate: infil, infilt
lung infection: lrti
subcutaneous: subcut, sq, sc, subq
endotracheal tube: ett, et tube
nasogastric tube: ngt, ng tube
central line: cvc, cvl
no fever: afebrile, apyrexial, apyrexic
dyspnea: sob
hypertension: htn
fibrillation: af, afib
diabetes: dm, t2dm

# One form for an organ or a state, so that "thickening of the pleura" is "pleural thickening"
pleural: pl, pleur, pleura, pleurae
pulmonary: pulm, pul
heart: cardiac
mediastinal: mediastinum
aortic: aorta
enlarged: enlargement, enl
thickening: thickened
widening: widened
calcification: calcified
collapse: collapsed
heart size: cardiothoracic ratio, ctr

# What only looks like one of the above
apical capping: apical cap, pleural cap
ct: ct cap
mg: mg cap
number mg: number cap
pulse: heart rate, heart rhythm, cap refill, cardiac rhythm, cardiac output, cardiac monitor, cardiac function
sound: heart sound
abnormality: >
  no lung marking, absent lung marking, absence of lung marking, without lung marking, no air entry, absent air entry,
  no breath sound, absent breath sound, no lung sliding, absent lung sliding
# "TB 1.2" is total bilirubin, and "HH 12/36" is hemoglobin and hematocrit.
result: cardiac enzyme, cardiac marker, cardiac exam, cardiac examination, heart exam, tb number, hh number
tuberculosis number week: tb number week
tuberculosis number month: tb number month
tuberculosis number year: tb number year, tb number yr, tb number yrs
age: year old, yr old, y / o, yo, month old, year of age
number liter: number l

# Places
left: l, lt, lft
right: r, rt
bilateral: b / l, bl, bilat, bil, l > r, r > l, left > right, right > left
right upper lobe: rul, ruz
right middle lobe: rml, rmz
right lower lobe: rll, rlz
left upper lobe: lul, luz
left lower lobe: lll, llz
left mid zone: lmz
lower zone: lz
upper zone: uz
mid zone: mz
costophrenic angle: cpa, cp angle
extremity: ext, le, ble, lle, rle
abdomen: abd, abdo
film: cxr, xr, x ray, xray
ultrasound: uss, u / s, pocus

# Sizes and states
small: sm, sml
moderate: mod
large: big, lg, lge, lrg
minimal: min
severe: sev
significant: sig, signif
approximately: approx, "~"
increased: inc, incr, ↑
decreased: dec, decr, ↓
normal: wnl, nml, nl, nad
chronic: chr
nondisplaced: non displaced
borderline: >
  upper limit normal or mildly, upper limit of normal or mildly,
  upper limit normal to mildly, upper limit of normal to mildly,
  upper normal to mildly, top normal to mildly, borderline to mildly, borderline or mildly
previous: prev

# Denials
without: w / o, wo, w / out, wout, sans
no evidence of: >
  neo, negative study for, negative exam for, negative for, neg for, free of, free from, clear of, devoid of,
  absence of, lack of, denies, deny, denying, ruled out for, nothing to suggest, nothing, no e / o, n / e / o, nor any
"no evidence :": "negative :, neg :, absent :, not seen :, not present :, not identified :, excluded :, ruled out :"
negative: neg
positive: pos
none: "0"
": yes": "( y / n ) : y, : y, ( y ), [ y ], - y"
": no": "( y / n ) : n, : n, ( n ), [ n ], - n"
"": ( s ), but not diagnostic of, though not diagnostic of
"; no": nor is there, nor are there, nor was there, neither is there
": not assessed": ": n / a, : na, : y / n, : yes / no"
not assessed: n / a, not applicable, not recorded, not stated, not documented, not specified, tbd, yes / no, y / n
":": "( y / n ) :, ( yes / no ) :, ( y / n ), ( yes / no ), =, : -, the following :"
is not: isn't, wasn't, isnt
are not: aren't, weren't
does not: doesn't, didn't, don't, doesnt
has not: hasn't, haven't, hadn't
cannot: can't, cant, can not, couldn't, could not
partly resolved: yet to resolve, yet to clear

# Doubt, links and the past
possible: poss, psb
probable: prob
"is possible ;": would explain, would account for
possible minimal: virtually no, almost no, practically no, little or no, little to no, little if any, minimal if any
suspicious: susp
query: qry
suggestive of: s / o, sugg
concerning for: c / f
consistent with: c / w, cw, i / k / w
and possible: with or without, with / without, ±
"favored ; less likely": favored over, favoured over, more likely than, more probable than
versus: vs, v / s
differential: ddx, d / d, d / dx, diff dx
rule out: r / o, ro
presents with: p / w
ruled out: r / o'd, r / od
with: w /, w
evidence of: e / o
evidence: evid
due to: d / t
and: "&"
for example: e g, eg, i e, ie, viz
history of: h / o
history: hx, pmh, pmhx, phx
family history: fh, fhx, f / h
known: k / c / o, kco
status post: s / p
complains of: c / o
follow up: f / u, fu
evaluate: eval
diagnosis: dx, δ
impression: imp, a / p
treatment: rx, tx, att
antibiotic: abx
drain: icd, icc
patient: pt
year: yr, yrs
percent: "%"
at: "@"
than: ">, <"
neighbor: neighbour
favor: favour
favored: favoured
favoring: favouring
tumor: tumour
visualized: visualised
recognized: recognised
localized: localised
generalized: generalised
hospitalized: hospitalised
organizing: organising
counseled: counselled
mislabeled: mislabelled
counseling: counselling
artifact: artefact
artifactual: artefactual
