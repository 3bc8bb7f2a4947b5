# Model-written and model-labelled sentences: no patient's text, and no clinician's labels.
# Each has every statement that it makes. `past` is present but not active; `foreign` is not to be read.
# benchmarks/sentences.py holds a third of them out, by a hash of the text.

plain:
  "There is a moderate left-sided pleural effusion.": {Effusion: present}
  "Dense right lower lobe consolidation containing air bronchograms.": {Consolidation: present}
  "A 9 mm nodule projects over the left fourth anterior rib.": {Nodule: present}
  "The cardiac silhouette is markedly enlarged.": {Cardiomegaly: present}
  "Spiculated 4.2 cm mass in the right upper lobe.": {Mass: present}
  "Large retrocardiac hiatus hernia with an air-fluid level.": {Hernia: present}
  "Bibasal linear atelectasis.": {Atelectasis: present}
  "The lungs are hyperinflated, in keeping with emphysema.": {Emphysema: present}
  "Coarse reticulation at both bases, typical of established fibrosis.": {Fibrosis: present}
  "Biapical pleural thickening is again demonstrated.": {Pleural_Thickening: present}
  "Since yesterday the patient has developed florid pulmonary oedema.": {Edema: present}
  "Patchy perihilar infiltrates have appeared.": {Infiltration: present}
  "Minimally displaced fractures of the left sixth and seventh ribs.": {Fracture: present}
  "Free gas is seen under the right hemidiaphragm.": {Pneumoperitoneum: present}
  "Erect film confirms a 3 cm right apical pneumothorax.": {Pneumothorax: present}
  "Admitted with community-acquired pneumonia.": {Pneumonia: present}
  "Cavitating upper zone disease due to smear-positive tuberculosis.": {Tuberculosis: present}
  "Heart size is increased.": {Cardiomegaly: present}
  "Left lower lobe collapse.": {Atelectasis: present}
  "Loculated fluid in the right pleural space.": {Effusion: present}
  "CT yesterday showed a large pneumothorax on the left.": {Pneumothorax: present}
  "Drain inserted for right pneumothorax.": {Pneumothorax: present}
  "Day 3 of co-amoxiclav for pneumonia.": {Pneumonia: present}
  "Innumerable tiny nodules are scattered throughout both lungs.": {Nodule: present}
  "A sliver of pneumothorax outlines the apex.": {Pneumothorax: present}
  "Hypoxia secondary to pulmonary edema.": {Edema: present}
  "Effusion tapped, 800 ml straw-coloured fluid.": {Effusion: present}
  "1. Cardiomegaly 2. Small effusions 3. No pneumothorax": {Cardiomegaly: present, Effusion: present, Pneumothorax: absent}
  "The pleura is thickened along the right lateral chest wall.": {Pleural_Thickening: present}
  "Moderate pneumothorax with partial collapse of the left lung.": {Pneumothorax: present, Atelectasis: present}

denial:
  "No pleural effusion is identified.": {Effusion: absent}
  "There is no convincing radiographic evidence of pneumonia.": {Pneumonia: absent}
  "Neither consolidation nor effusion is present.": {Consolidation: absent, Effusion: absent}
  "The lungs are free of infiltrates.": {Infiltration: absent}
  "I do not see a pneumothorax.": {Pneumothorax: absent}
  "A pneumothorax is not appreciated on this film.": {Pneumothorax: absent}
  "Pneumothorax has been excluded.": {Pneumothorax: absent}
  "CT ruled out pneumonia.": {Pneumonia: absent}
  "No masses, nodules, or areas of consolidation.": {Mass: absent, Nodule: absent, Consolidation: absent}
  "No large effusion, pneumothorax, or overt edema.": {Effusion: absent, Pneumothorax: absent, Edema: absent}
  "No effusion, pneumothorax, consolidation.": {Effusion: absent, Pneumothorax: absent, Consolidation: absent}
  "Negative for acute displaced rib fracture.": {}
  "There are no findings to suggest active tuberculosis.": {Tuberculosis: absent}
  "Nothing to suggest pneumonia.": {Pneumonia: absent}
  "The film fails to demonstrate any pneumothorax.": {Pneumothorax: absent}
  "There isn't any effusion.": {Effusion: absent}
  "Can't see a pneumothorax.": {Pneumothorax: absent}
  "Pleural effusion and pneumothorax are absent.": {Effusion: absent, Pneumothorax: absent}
  "Effusion, consolidation and pneumothorax are not seen.": {Effusion: absent, Consolidation: absent, Pneumothorax: absent}
  "The heart is not significantly enlarged.": {Cardiomegaly: absent}
  "Heart size and mediastinal contours are within normal limits.": {Cardiomegaly: absent}
  "Cardiac silhouette is unremarkable.": {Cardiomegaly: absent}
  "Normal-sized heart.": {Cardiomegaly: absent}
  "No free air beneath the diaphragm.": {Pneumoperitoneum: absent}
  "No suspicious pulmonary nodule or mass.": {Nodule: absent, Mass: absent}
  "The lungs are clear of consolidation and edema.": {Consolidation: absent, Edema: absent}
  "Absence of pleural fluid.": {Effusion: absent}
  "No post-procedure pneumothorax.": {Pneumothorax: absent}
  "No radiographically apparent pneumothorax following line insertion.": {Pneumothorax: absent}
  "Appearances are not those of pulmonary oedema.": {Edema: absent}
  "Specifically, no evidence of focal consolidation, pneumothorax, or pleural effusion.": {Consolidation: absent, Pneumothorax: absent, Effusion: absent}
  "No sign of complication such as pneumothorax.": {Pneumothorax: absent}
  "No acute process, including pneumonia or edema.": {Pneumonia: absent, Edema: absent}
  "The apical line is a skin fold rather than a pneumothorax.": {Pneumothorax: absent}
  "This is atelectasis, not pneumonia.": {Atelectasis: present, Pneumonia: absent}
  "No evidence of an effusion on either side.": {Effusion: absent}
  "There is no edema, and no effusion.": {Edema: absent, Effusion: absent}
  "No pneumothorax, small or large.": {Pneumothorax: absent}
  "No consolidation, large effusion or pneumothorax.": {Consolidation: absent, Pneumothorax: absent}
  "No pneumothorax is seen on the left or on the right.": {Pneumothorax: absent}

where a denial ends:
  "No consolidation, moderate left effusion.": {Consolidation: absent, Effusion: present}
  "No pneumothorax, bilateral effusions persist.": {Pneumothorax: absent, Effusion: present}
  "No fever, right basal consolidation on the film.": {Consolidation: present}
  "Not on oxygen, small left pneumothorax.": {Pneumothorax: present}
  "No chest pain but has a large effusion.": {Effusion: present}
  "Patient with no cardiac history presents with pulmonary edema.": {Edema: present}
  "A man without previous illness developed a spontaneous pneumothorax.": {Pneumothorax: present}
  "No pneumothorax and the effusion is larger.": {Pneumothorax: absent, Effusion: present}
  "No effusion; right upper lobe mass.": {Effusion: absent, Mass: present}
  "No drain in situ and there is a large pneumothorax.": {Pneumothorax: present}
  "No edema although the heart is enlarged.": {Edema: absent, Cardiomegaly: present}
  "Apart from a small nodule, no abnormality is seen.": {Nodule: present}
  "No abnormality other than mild cardiomegaly.": {Cardiomegaly: present}
  "No acute findings except for a left apical pneumothorax.": {Pneumothorax: present}
  "Right pneumothorax without mediastinal shift.": {Pneumothorax: present}
  "Cardiomegaly without edema or effusion.": {Cardiomegaly: present, Edema: absent, Effusion: absent}
  "No mediastinal shift despite the large effusion.": {Effusion: present}
  "No tension, 2 cm pneumothorax remains.": {Pneumothorax: present}
  "The left heart border is not seen because of consolidation.": {Consolidation: present}
  "The diaphragm is not visible due to a large effusion.": {Effusion: present}
  "Not responding to antibiotics for pneumonia.": {Pneumonia: present}
  "No pneumothorax after drainage of the left effusion.": {Pneumothorax: absent, Effusion: present}
  "No pneumothorax following biopsy of the right upper lobe mass.": {Pneumothorax: absent, Mass: present}
  "No cavitation within the consolidation.": {Consolidation: present}
  "There is no calcification in the nodule.": {Nodule: present}
  "No effusion - large hiatal hernia.": {Effusion: absent, Hernia: present}
  "No pneumothorax\nLeft basal atelectasis\nNo effusion": {Pneumothorax: absent, Atelectasis: present, Effusion: absent}
  "no ptx\nsmall effusion\ncardiomegaly": {Pneumothorax: absent, Effusion: present, Cardiomegaly: present}
  "Non-smoker, no weight loss, new 3 cm lung mass.": {Mass: present}
  "No effusion or pneumothorax, mild bibasilar atelectasis.": {Effusion: absent, Pneumothorax: absent, Atelectasis: present}
  "No effusion, cardiomegaly is stable.": {Effusion: absent, Cardiomegaly: present}
  "Lungs without consolidation, heart enlarged.": {Consolidation: absent, Cardiomegaly: present}
  "Denies trauma, film shows pneumothorax.": {Pneumothorax: present}
  "No prior for comparison, left lower lobe pneumonia.": {Pneumonia: present}
  "No wheeze, no crackles, effusion on ultrasound.": {Effusion: present}
  "Small effusion, no pneumothorax.": {Effusion: present, Pneumothorax: absent}
  "Right effusion, left pneumothorax not seen.": {Effusion: present, Pneumothorax: absent}
  "Cardiomegaly is present and pneumothorax is absent.": {Cardiomegaly: present, Pneumothorax: absent}
  "No left pneumothorax, right pneumothorax unchanged.": {Pneumothorax: present}
  "Not only consolidation but also an effusion.": {Consolidation: present, Effusion: present}
  "No effusion, however there is new consolidation.": {Effusion: absent, Consolidation: present}
  "No improvement with diuretics and worsening pulmonary edema.": {Edema: present}
  "No rib fracture underlying the pneumothorax.": {Fracture: absent, Pneumothorax: present}
  "There is no doubt that there is a pneumothorax.": {Pneumothorax: present}
  "No consolidation, just basal atelectasis.": {Consolidation: absent, Atelectasis: present}
  "No pneumothorax, possible small effusion.": {Pneumothorax: absent, Effusion: uncertain}
  "No pneumothorax with persistent basal atelectasis.": {Pneumothorax: absent, Atelectasis: present}
  "The nodule is not calcified.": {Nodule: present}
  "The effusion is not loculated.": {Effusion: present}
  "The pneumothorax is not under tension.": {Pneumothorax: present}
  "A right effusion, not seen on the earlier film.": {Effusion: present}
  "New nodule that was not present previously.": {Nodule: present}

change:
  "The pneumothorax has completely resolved.": {Pneumothorax: absent}
  "Complete resolution of the left lower lobe pneumonia.": {Pneumonia: absent}
  "Previously seen effusion is no longer evident.": {Effusion: absent}
  "The consolidation has cleared.": {Consolidation: absent}
  "Resolved pulmonary edema.": {Edema: absent}
  "The effusion has gone.": {Effusion: absent}
  "No residual pneumothorax.": {Pneumothorax: absent}
  "No recurrence of the pneumothorax.": {Pneumothorax: absent}
  "Almost complete clearing of the consolidation.": {Consolidation: present}
  "The effusion has nearly resolved.": {Effusion: present}
  "Largely resolved left basal pneumonia.": {Pneumonia: present}
  "The pneumothorax has not fully resolved.": {Pneumothorax: present}
  "Incomplete resolution of right middle lobe consolidation.": {Consolidation: present}
  "Resolving pneumonia.": {Pneumonia: present}
  "The edema is improving but has not cleared.": {Edema: present}
  "Slight decrease in the size of the right effusion.": {Effusion: present}
  "No interval change in the bilateral effusions.": {Effusion: present}
  "No significant increase in size of the pneumothorax.": {Pneumothorax: present}
  "The effusion is no larger.": {Effusion: present}
  "The pneumothorax is no better.": {Pneumothorax: present}
  "The nodule has not grown.": {Nodule: present}
  "No resolution of the consolidation.": {Consolidation: present}
  "Pneumonia has failed to resolve.": {Pneumonia: present}
  "Unresolved right effusion.": {Effusion: present}
  "Some clearing of the infiltrates.": {Infiltration: present}
  "The effusion has mostly cleared.": {Effusion: present}
  "Edema has resolved, effusions persist.": {Edema: absent, Effusion: present}
  "Resolution of the edema with a residual small effusion.": {Edema: absent, Effusion: present}
  "Resolved pneumothorax and new left effusion.": {Pneumothorax: absent, Effusion: present}
  "Interval removal of the chest tube with a tiny pneumothorax.": {Pneumothorax: present}
  "Following removal of the drain the pneumothorax has recurred.": {Pneumothorax: present}
  "Reaccumulation of the malignant effusion.": {Effusion: present}
  "No appreciable reduction in the volume of pleural fluid.": {Effusion: present}
  "Cardiomegaly has not changed.": {Cardiomegaly: present}
  "The pneumothorax seen yesterday has now resolved.": {Pneumothorax: absent}
  "Right effusion, now resolved.": {Effusion: absent}
  "The atelectasis is less conspicuous than before.": {Atelectasis: present}
  "The effusion is yet to resolve.": {Effusion: present}
  "Subtotal resolution of the pneumothorax.": {Pneumothorax: present}
  "The left effusion and basal atelectasis have both resolved.": {Effusion: absent, Atelectasis: absent}

doubt:
  "Possible early right basal pneumonia.": {Pneumonia: uncertain}
  "Probable small left effusion.": {Effusion: uncertain}
  "Appearances are suspicious for a lung mass.": {Mass: uncertain}
  "A tiny pneumothorax cannot be entirely excluded.": {Pneumothorax: uncertain}
  "Difficult to exclude a small effusion.": {Effusion: uncertain}
  "Pneumonia is not ruled out.": {Pneumonia: uncertain}
  "?pneumonia": {Pneumonia: uncertain}
  "? small ptx L apex": {Pneumothorax: uncertain}
  "Effusion?": {Effusion: uncertain}
  "Query right apical pneumothorax.": {Pneumothorax: uncertain}
  "Findings raise the possibility of tuberculosis.": {Tuberculosis: uncertain}
  "The opacity could reflect atelectasis.": {Atelectasis: uncertain}
  "Worrisome for developing pneumonia.": {Pneumonia: uncertain}
  "Questionable nodule at the left apex.": {Nodule: uncertain}
  "There may be a trace of pleural fluid.": {Effusion: uncertain}
  "Superimposed pneumonia is possible.": {Pneumonia: uncertain}
  "An effusion is suspected.": {Effusion: uncertain}
  "Borderline cardiomegaly.": {Cardiomegaly: uncertain}
  "Blunting of the angle suggests a small effusion.": {Effusion: uncertain}
  "Cardiomegaly with possible mild edema.": {Cardiomegaly: present, Edema: uncertain}
  "Likely pneumonia, no effusion.": {Pneumonia: uncertain, Effusion: absent}
  "No effusion, cannot exclude pneumothorax.": {Effusion: absent, Pneumothorax: uncertain}
  "Can't r/o pna.": {Pneumonia: uncertain}
  "poss LLL consol": {Consolidation: uncertain}
  "prob small L effusion": {Effusion: uncertain}
  "Equivocal for pneumothorax.": {Pneumothorax: uncertain}
  "Not sure if there is a pneumothorax.": {Pneumothorax: uncertain}
  "Consolidation, presumably pneumonia.": {Consolidation: present, Pneumonia: uncertain}
  "A small effusion may be present.": {Effusion: uncertain}
  "Left basal atelectasis, though pneumonia remains a consideration.": {Atelectasis: present, Pneumonia: uncertain}
  "The opacity may represent atelectasis or pneumonia.": {}
  "Differential includes edema, pneumonia and haemorrhage.": {}
  "DDx: TB, sarcoid, lymphoma.": {}
  "Pneumonia is unlikely.": {}
  "Low suspicion for pneumothorax.": {}
  "Right effusion, which may be parapneumonic.": {Effusion: present}
  "Small nodule, probably a granuloma.": {Nodule: present}
  "Impossible to rule out an underlying mass.": {Mass: uncertain}

template:
  "Pneumothorax: No": {Pneumothorax: absent}
  "Pleural effusion: Yes": {Effusion: present}
  "Effusion: present, left": {Effusion: present}
  "Edema: not present": {Edema: absent}
  "Nodules: none identified": {Nodule: absent}
  "Pneumothorax - nil": {Pneumothorax: absent}
  "Consolidation = negative": {Consolidation: absent}
  "Cardiomegaly: N\nEffusion: Y\nPneumothorax: N": {Cardiomegaly: absent, Effusion: present, Pneumothorax: absent}
  "Effusion: no  Pneumothorax: yes  Edema: no": {Effusion: absent, Pneumothorax: present, Edema: absent}
  "Effusion: none, Pneumothorax: small right, Consolidation: none": {Effusion: absent, Pneumothorax: present, Consolidation: absent}
  "Pneumothorax:\nNone.\nEffusion:\nSmall, left.": {Pneumothorax: absent, Effusion: present}
  "Pneumothorax? No.": {Pneumothorax: absent}
  "Effusion? Yes, on the right.": {Effusion: present}
  "[x] Effusion\n[ ] Pneumothorax\n[ ] Edema": {Effusion: present}
  "[ ] Consolidation [X] Atelectasis [ ] Mass": {Atelectasis: present}
  "☑ Cardiomegaly ☐ Pneumothorax": {Cardiomegaly: present}
  "☒ No pneumothorax ☐ Pneumothorax": {Pneumothorax: absent}
  "Pneumothorax: [ ] yes [x] no": {Pneumothorax: absent}
  "Effusion: [x] yes [ ] no": {Effusion: present}
  "Pleura: No effusion or pneumothorax.": {Effusion: absent, Pneumothorax: absent}
  "Heart: Normal in size.": {Cardiomegaly: absent}
  "Heart: Enlarged.": {Cardiomegaly: present}
  "Heart size: normal\nLungs: right basal consolidation": {Cardiomegaly: absent, Consolidation: present}
  "Pneumothorax:": {}
  "Pneumothorax: N/A": {}
  "Effusion: not assessed": {}
  "Pneumothorax: 0": {Pneumothorax: absent}
  "Fracture ........ absent": {Fracture: absent}
  "Pneumothorax (Y/N): N": {Pneumothorax: absent}
  "Effusion/pneumothorax: none": {Effusion: absent, Pneumothorax: absent}
  "Pertinent negatives: pneumothorax, effusion.": {Pneumothorax: absent, Effusion: absent}
  "Negative for: pneumonia, edema, effusion": {Pneumonia: absent, Edema: absent, Effusion: absent}
  "No evidence of:\n- pneumothorax\n- effusion": {Pneumothorax: absent, Effusion: absent}
  "- No pneumothorax\n- Small effusion\n- Cardiomegaly": {Pneumothorax: absent, Effusion: present, Cardiomegaly: present}
  "Pneumothorax\tabsent\nEffusion\tpresent": {Pneumothorax: absent, Effusion: present}
  "Atelectasis: mild, bibasal": {Atelectasis: present}
  "Pneumonia: possible": {Pneumonia: uncertain}
  "Pneumothorax: false": {Pneumothorax: absent}
  "Effusion: resolved": {Effusion: absent}
  "Edema: none seen; Effusion: trace": {Edema: absent, Effusion: present}
  "Problems: 1) pneumonia 2) COPD 3) AF": {Pneumonia: present, Emphysema: present}
  "Mass: not detected": {Mass: absent}
  "PNEUMOTHORAX: THERE IS NO PNEUMOTHORAX.": {Pneumothorax: absent}
  "Effusion: There is none.": {Effusion: absent}

signs:
  "PTX (-)": {Pneumothorax: absent}
  "effusion (+), edema (-)": {Effusion: present, Edema: absent}
  "(-) pneumothorax, (+) effusion": {Pneumothorax: absent, Effusion: present}
  "ptx -ve": {Pneumothorax: absent}
  "+ve for consolidation": {Consolidation: present}
  "-ve for ptx or effusion": {Pneumothorax: absent, Effusion: absent}
  "effusion ++": {Effusion: present}
  "edema+, effusion-, ptx-": {Edema: present, Effusion: absent, Pneumothorax: absent}
  "Ø pneumothorax": {Pneumothorax: absent}
  "°effusion °ptx": {Effusion: absent, Pneumothorax: absent}
  "+ effusion, - pneumothorax": {Effusion: present, Pneumothorax: absent}
  "consolidation +/- effusion": {Consolidation: present, Effusion: uncertain}
  "↑ heart size": {Cardiomegaly: present}
  "↓ R effusion": {Effusion: present}
  "effusion + atelectasis L base": {Effusion: present, Atelectasis: present}
  "no ptx/effusion/consolidation": {Pneumothorax: absent, Effusion: absent, Consolidation: absent}
  "ptx neg, effusion pos": {Pneumothorax: absent, Effusion: present}
  "pneumothorax (–), atelectasis (+)": {Pneumothorax: absent, Atelectasis: present}
  "consolidation [-] effusion [+]": {Consolidation: absent, Effusion: present}
  "# L clavicle": {Fracture: present}
  "R rib #s": {Fracture: present}
  "no # seen": {Fracture: absent}
  "#1 Pneumonia, #2 COPD": {Pneumonia: present, Emphysema: present}
  "Chest tube #2 removed, no ptx.": {Pneumothorax: absent}
  "# Pneumonia\n- continue ceftriaxone": {Pneumonia: present}

shorthand:
  "nil consolidation": {Consolidation: absent}
  "CXR: nil acute, nil ptx": {Pneumothorax: absent}
  "nil focal, small R effusion": {Effusion: present}
  "w/o ptx": {Pneumothorax: absent}
  "s/p thoracentesis w/o e/o PTX": {Pneumothorax: absent}
  "CXR neg for PNA": {Pneumonia: absent}
  "no e/o pulm edema": {Edema: absent}
  "NEO pneumothorax": {Pneumothorax: absent}
  "LLL PNA w/ small effusion": {Pneumonia: present, Effusion: present}
  "b/l effusions, bibasilar atx": {Effusion: present, Atelectasis: present}
  "Sm L pl effusion": {Effusion: present}
  "R pneumo, drain in": {Pneumothorax: present}
  "Pt w/ HAP on pip-taz": {Pneumonia: present}
  "Imp: CAP": {Pneumonia: present}
  "Dx: APO": {Edema: present}
  "CXR c/w CCF": {Edema: present}
  "Findings s/o pulm. oedema": {Edema: uncertain}
  "RUL consol.": {Consolidation: present}
  "No pl. eff. or PTX.": {Effusion: absent, Pneumothorax: absent}
  "Known ILD.": {Fibrosis: present}
  "IPF on nintedanib": {Fibrosis: present}
  "SPN in RUL, 8mm": {Nodule: present}
  "Mild CMG, no CHF": {Cardiomegaly: present, Edema: absent}
  "L 4th rib fx": {Fracture: present}
  "No fx.": {Fracture: absent}
  "Sputum +ve PTB": {Tuberculosis: present}
  "B/L LZ infiltrates": {Infiltration: present}
  "Rt. sided pleural effn": {Effusion: present}
  "Lt PTX s/p ICD": {Pneumothorax: present}
  "CXR NAD, no PTx": {Pneumothorax: absent}
  "Heart size WNL": {Cardiomegaly: absent}
  "IECOPD, no consolidation": {Emphysema: present, Consolidation: absent}
  "Mod. R effusion, approx. 500 ml": {Effusion: present}
  "pt has lg R ptx": {Pneumothorax: present}
  "RML atel.": {Atelectasis: present}
  "Haemopneumothorax on the left": {Pneumothorax: present, Effusion: present}
  "Large hydropneumothorax.": {Pneumothorax: present, Effusion: present}
  "VAP day 2": {Pneumonia: present}
  "NSCLC RUL": {Mass: present}
  "Old Koch's, R apex": {Tuberculosis: past}

risk and advice:
  "Risk of pneumothorax explained.": {}
  "Consented for bleeding, infection and pneumothorax.": {}
  "Patient is at high risk for aspiration pneumonia.": {}
  "Return if symptoms of pneumonia develop.": {}
  "Recommend CT to exclude a mass.": {}
  "Repeat film to check for pneumothorax.": {}
  "r/o PTX": {}
  "Rule out pneumonia.": {}
  "Monitor for effusion.": {}
  "Pneumothorax precautions.": {}
  "Pneumonia vaccine given.": {}
  "TB screening for employment.": {}
  "Incentive spirometry to prevent atelectasis.": {}
  "Supine films are insensitive for pneumothorax.": {}
  "Complications include pneumothorax and haemothorax.": {}
  "Pneumothorax is a recognised complication of this procedure.": {}
  "Warned about pneumothorax.": {}
  "Should an effusion develop, ultrasound is advised.": {}
  "Leaflet on COPD given.": {}
  "Avoid fluids, to avoid pulmonary edema.": {}
  "Follow-up film in six weeks to confirm resolution of the pneumonia.": {Pneumonia: present}
  "Recommend CT for further evaluation of the right upper lobe mass.": {Mass: present}
  "Large effusion, drainage should be considered.": {Effusion: present}
  "If the effusion enlarges, drain it.": {Effusion: present}
  "Nodules under 6 mm need no follow-up in low-risk patients.": {}
  "CXR requested for ?ptx, not yet done": {}
  "TB test pending.": {}
  "Referred to the lung nodule clinic.": {}
  "Pneumonia protocol started, awaiting film.": {}
  "Evaluation for pneumothorax is limited by rotation.": {}
  "Small nodules may be missed on radiographs.": {}
  "The patient is worried about lung cancer.": {}
  "Watch out for re-expansion edema.": {}
  "Left pneumothorax, at risk of tension.": {Pneumothorax: present}
  "Lung cancer screening.": {}
  "In the event of pneumothorax call the registrar.": {}
  "VAP bundle in place.": {}
  "Please comment on effusion.": {}

others and the past:
  "Father died of lung cancer.": {}
  "FHx TB.": {}
  "Wife has tuberculosis.": {}
  "Exposure to TB in childhood.": {}
  "Household contact of a TB case.": {}
  "Pneumothorax in her brother.": {}
  "Roommate was treated for pneumonia.": {}
  "Mother had TB, patient has pneumonia.": {Pneumonia: present}
  "Daughter at bedside, told of the large effusion.": {Effusion: present}
  "Pneumonia in 2015.": {Pneumonia: past}
  "History of spontaneous pneumothorax.": {Pneumothorax: past}
  "h/o TB, treated": {Tuberculosis: past}
  "Old healed rib fractures.": {Fracture: past}
  "Latent tuberculosis.": {Tuberculosis: past}
  "Sequelae of previous tuberculosis at both apices.": {Tuberculosis: past}
  "Had pneumonia as a child.": {Pneumonia: past}
  "PMH: COPD, hiatus hernia": {Emphysema: past, Hernia: past}
  "No history of tuberculosis.": {Tuberculosis: absent}
  "Pneumothorax three years ago.": {Pneumothorax: past}
  "Remote left clavicle fracture.": {Fracture: past}
  "Old rib fractures and a new pneumothorax.": {Fracture: past, Pneumothorax: present}
  "72 year old man with pneumonia.": {Pneumonia: present}
  "Compared with the prior study the effusion is larger.": {Effusion: present}
  "Healed TB, no active disease.": {Tuberculosis: past}
  "Status post hernia repair.": {Hernia: past}

something else:
  "Small pericardial effusion.": {}
  "Bilateral ankle oedema.": {}
  "Oedema of both legs.": {}
  "Surgical emphysema in the neck.": {}
  "No mass effect.": {}
  "Nodule in the thyroid.": {}
  "Mass in the left kidney.": {}
  "Pleural and pericardial effusions.": {Effusion: present}
  "Local anaesthetic infiltration of the skin.": {}
  "Fatty infiltration of the liver.": {}
  "Consolidation chemotherapy starts on Monday.": {}
  "Omeprazole 1 cap daily.": {}
  "Fractured pacing lead.": {}
  "Effusion of the left knee.": {}
  "Heart rate normal.": {}
  "Normal heart sounds.": {}
  "The heart is obscured by a large effusion.": {Effusion: present}
  "Nipple shadow mimicking a nodule.": {}
  "Skin fold simulates a pneumothorax.": {}
  "The heart is stable, hilar nodes are enlarged.": {}

sections:
  "INDICATION: ?pneumothorax\nFINDINGS: Small left effusion.": {Effusion: present}
  "Clinical details: SOB, ?CCF\nReport: The heart is enlarged. No oedema.": {Cardiomegaly: present, Edema: absent}
  "HISTORY: Known COPD, r/o pneumonia.\nIMPRESSION: No pneumonia.": {Emphysema: present, Pneumonia: absent}
  "Reason for exam: effusion\n\nLungs are clear.": {}
  "COMPARISON: CT showing pneumothorax.\nFINDINGS: No pneumothorax.": {Pneumothorax: absent}
  "FINDINGS\nRight basal consolidation\nIMPRESSION\nPneumonia": {Consolidation: present, Pneumonia: present}
  "INDICATION\nPneumothorax\n\nFINDINGS\nLungs are clear.": {}
  "There is no focal airspace consolidation, pleural\neffusion or\npneumothorax.": {Consolidation: absent, Effusion: absent, Pneumothorax: absent}
  "THERE IS NO EVIDENCE OF PLEURAL EFFUSION OR\nPNEUMOTHORAX.": {Effusion: absent, Pneumothorax: absent}
  "Family history: lung cancer\nAssessment: pneumonia": {Pneumonia: present}

other languages:
  "No hay derrame pleural ni edema.": foreign
  "Edema pulmonar bilateral.": foreign
  "Kein Pneumothorax, kein Erguss.": foreign
  "Pneumothorax rechts ausgeschlossen.": foreign
  "Pas de pneumothorax ni d'épanchement.": foreign
  "Absence de pneumothorax.": foreign
  "Non segni di edema polmonare.": foreign
  "Sem sinais de pneumonia.": foreign
  "Geen pneumothorax of pleuravocht.": foreign
  "Ingen pneumothorax.": foreign
  "Пневмоторакса нет.": foreign
  "未见气胸及胸腔积液。": foreign
  "Tidak tampak pneumonia maupun edema paru.": foreign
  "Bez cech odmy opłucnowej, płuca bez zmian ogniskowych.": foreign
  "Se descarta hernia hiatal.": foreign
  "Akciğerlerde infiltrasyon izlenmedi.": foreign
