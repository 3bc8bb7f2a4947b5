format: 1
name: nih
description: The 14 diseases of NIH ChestX-ray14.
author: Model-written from textbook radiology; not clinically reviewed.
llm: HuggingFaceTB/SmolLM2-1.7B-Instruct
guidelines_digest: 8c77d7977b0c6da921245d13b56a764410214983dc6f0a58becfdbba7f015509
diseases:
- name: Atelectasis
  term: atelectasis
  action: Check breathing and oxygen; repeat the film if it does not clear.
  codes:
    snomed: '46621007'
    radlex: RID28493
  course: acute
  synonyms:
  - atelectatic
  - atelectases
  - lobar collapse
  - lobe collapse
  - lung collapse
  - collapse lobe
  - collapse lung
  findings:
  - name: band-like opacity with lung volume loss
    role: decisive
    concept: atelectasis
    positive: There is a band-like opacity with lung volume loss indicating atelectasis.
    negative: There is no band-like opacity with lung volume loss indicating atelectasis.
    means: Lung that has lost its air becomes both denser and smaller, which is the mark of collapse.
    absence: This is the usual appearance of collapse, though the heart can hide a collapsed left lower lobe.
    written_by_llm:
    - positive
    - negative
  - name: a displaced fissure
    role: supporting
    positive: There is a displaced fissure.
    negative: There is no displaced fissure.
    means: A fissure moves towards a lobe that has shrunk.
    absence: Small areas of collapse leave the fissures in place.
    written_by_llm:
    - positive
    - negative
  - name: an elevated hemidiaphragm
    role: supporting
    positive: There is an elevated hemidiaphragm indicating atelectasis.
    negative: There is no elevated hemidiaphragm indicating atelectasis.
    means: The diaphragm rises to fill the space that collapsed lung gives up.
    absence: The diaphragm moves only when a good deal of volume is lost.
    written_by_llm:
    - positive
    - negative
  - name: dense lobar opacity
    role: supporting
    positive: There is a dense lobar opacity.
    negative: There is no dense lobar opacity.
    means: A collapsed lobe holds no air and so turns white.
    absence: Collapse of a whole lobe is unlikely, but smaller areas remain possible.
    written_by_llm:
    - positive
    - negative
  - name: an obscured heart border
    role: supporting
    positive: There is an obscured heart border.
    negative: There is no obscured heart border.
    means: Airless lung that lies against the heart erases its outline.
    absence: The middle lobe and the lingula, which touch the heart, are probably aerated.
    written_by_llm:
    - positive
    - negative
  sufficient: 2
- name: Cardiomegaly
  term: cardiomegaly
  action: Look for heart failure; consider an ECG and an echocardiogram.
  codes:
    snomed: '8186001'
  caveats:
    ap: A bedside AP view magnifies the heart, so a normal heart can look enlarged.
    child: A young child's heart is normally wide, and the thymus adds to its shadow.
  course: chronic
  synonyms:
  - enlarged heart
  - heart enlarged
  - large heart
  - heart large
  - heart enlargement
  - enlargement heart
  - borderline heart
  - heart borderline
  - cardiac enlargement
  - enlarged cardiac
  - cardiac enlarged
  - enlargement cardiac
  normal:
  - heart normal
  - normal heart
  - cardiac normal
  - normal cardiac
  - cardiomediastinal normal
  findings:
  - name: an enlarged cardiac silhouette
    role: decisive
    concept: cardiomegaly
    measure: cardiothoracic-ratio
    above: 0.5
    positive: There is an enlarged cardiac silhouette indicating cardiomegaly.
    negative: There is no enlarged cardiac silhouette indicating cardiomegaly.
    means: A heart wider than half of the chest on an upright PA film is enlarged; pericardial fluid looks the same.
    absence: Heart size is judged by this outline, so marked enlargement is unlikely.
    written_by_llm:
    - positive
    - negative
  - name: lateral displacement of the cardiac apex
    role: supporting
    positive: There is lateral displacement of the cardiac apex indicating cardiomegaly.
    negative: There is no lateral displacement of the cardiac apex indicating cardiomegaly.
    means: A dilated left ventricle pushes the apex outwards and down.
    absence: Other chambers can enlarge without moving the apex.
    written_by_llm:
    - positive
    - negative
  - name: a prominent right heart border
    role: supporting
    positive: There is a prominent right heart border indicating cardiomegaly.
    negative: There is no prominent right heart border indicating cardiomegaly.
    means: An enlarged right atrium bulges into the right chest.
    absence: Enlargement of the left heart alone leaves this border in place.
    written_by_llm:
    - positive
    - negative
  - name: splaying of the carina
    role: supporting
    positive: There is splaying of the carina indicating cardiomegaly.
    negative: There is no splaying of the carina indicating cardiomegaly.
    means: An enlarged left atrium lifts the left main bronchus.
    absence: This sign needs a very large left atrium and is often missing.
    written_by_llm:
    - positive
    - negative
  sufficient: 2
- name: Consolidation
  term: consolidation
  urgency: soon
  action: Look for infection; repeat the film in six weeks.
  codes:
    snomed: '95436008'
    radlex: RID43255
  course: acute
  synonyms:
  - consolidative
  - consolidated
  - airspace disease
  - air space disease
  findings:
  - name: confluent airspace opacity
    role: decisive
    concept: consolidation
    positive: There is confluent airspace opacity indicating consolidation.
    negative: There is no confluent airspace opacity indicating consolidation.
    means: Alveoli filled with pus, fluid or blood merge into one white area, while the lung keeps its volume.
    absence: This is the defining appearance, though the heart or the diaphragm can hide a small area.
    written_by_llm:
    - positive
    - negative
  - name: air bronchograms
    role: supporting
    positive: There are air bronchograms.
    negative: There are no air bronchograms.
    means: Open bronchi show as dark branches only when the lung around them is solid.
    absence: Bronchi plugged with secretions do not show, even in solid lung.
    written_by_llm:
    - positive
    - negative
  - name: dense lobar opacity
    role: supporting
    positive: There is a dense lobar opacity.
    negative: There is no dense lobar opacity.
    means: Filled alveoli spread through a lobe until a fissure stops them.
    absence: Consolidation can also be patchy or confined to a segment.
    written_by_llm:
    - positive
    - negative
  - name: an obscured heart border
    role: supporting
    positive: There is an obscured heart border.
    negative: There is no obscured heart border.
    means: Solid lung that lies against the heart erases its outline.
    absence: Consolidation in the lower lobes or near the apex spares this border.
    written_by_llm:
    - positive
    - negative
  sufficient: 2
  explained_by:
    Atelectasis: Airless, collapsed lung is just as opaque and also hides the borders that it touches.
- name: Edema
  term: pulmonary edema
  urgency: urgent
  action: Check oxygen and fluid status now, and look for heart failure.
  codes:
    snomed: '19242006'
    radlex: RID4866
  caveats:
    ap: Lying down and a shallow breath both fill out the vessels, which can mimic congestion.
  course: acute
  synonyms:
  - edema
  lookalikes:
  - leg edema
  - ankle edema
  - pedal edema
  - peripheral edema
  - pitting edema
  - extremity edema
  - tissue edema
  - cerebral edema
  symptoms:
  - orthopnea
  - paroxysmal nocturnal dyspnea
  labs:
  - names:
    - BNP
    above: 400.0
    unit: pg/mL
  - names:
    - NT-proBNP
    - NTproBNP
    above: 1800.0
    unit: pg/mL
  findings:
  - name: bilateral perihilar opacities
    role: decisive
    concept: pulmonary-edema
    positive: There are bilateral perihilar opacities indicating pulmonary edema.
    negative: There are no bilateral perihilar opacities indicating pulmonary edema.
    means: Fluid that floods the alveoli spreads outwards from both hila.
    absence: Alveolar flooding is unlikely; earlier, interstitial edema is subtler.
    written_by_llm:
    - positive
    - negative
  - name: Kerley B lines
    role: supporting
    positive: There are Kerley B lines indicating pulmonary edema.
    negative: There are no Kerley B lines indicating pulmonary edema.
    means: Short lines at the lung's edge are septa swollen with fluid.
    absence: They are seen in only some patients with edema.
    written_by_llm:
    - positive
    - negative
  - name: upper lobe vascular redistribution
    role: supporting
    positive: There is upper lobe vascular redistribution indicating pulmonary edema.
    negative: There is no upper lobe vascular redistribution indicating pulmonary edema.
    means: Raised pulmonary venous pressure distends the upper vessels before fluid leaks out.
    absence: Edema from leaky capillaries occurs at normal venous pressure.
    written_by_llm:
    - positive
    - negative
  - name: peribronchial cuffing
    role: supporting
    positive: There is peribronchial cuffing.
    negative: There is no peribronchial cuffing.
    means: Fluid gathers in the loose tissue around the bronchi.
    absence: There is no sign of fluid around the airways.
    written_by_llm:
    - positive
    - negative
  - name: hazy ground-glass opacity
    role: supporting
    positive: There is a hazy ground-glass opacity.
    negative: There is no hazy ground-glass opacity.
    means: Fluid that is starting to enter the alveoli veils the lung.
    absence: Mild congestion leaves the lung clear.
    written_by_llm:
    - positive
    - negative
  sufficient: 2
- name: Effusion
  term: pleural effusion
  urgency: soon
  action: Confirm fluid with ultrasound before any drainage.
  codes:
    snomed: '60046008'
    radlex: RID34539
  caveats:
    ap: In a patient who is lying down, fluid spreads behind the lung and can be missed.
  synonyms:
  - effusion
  - pleural fluid
  - hydrothorax
  - hemothorax
  lookalikes:
  - pericardial effusion
  - joint effusion
  - knee effusion
  findings:
  - name: basal opacity with a meniscus
    role: decisive
    concept: pleural-effusion
    positive: There is basal opacity with a meniscus indicating pleural effusion.
    negative: There is no basal opacity with a meniscus indicating pleural effusion.
    means: Free fluid sinks to the base and climbs the chest wall, which gives it a curved upper edge.
    absence: A sizeable free effusion is unlikely, though about 200 ml can hide on a frontal film.
    written_by_llm:
    - positive
    - negative
  - name: blunting of the costophrenic angle
    role: supporting
    positive: There is blunting of the costophrenic angle.
    negative: There is no blunting of the costophrenic angle.
    means: Fluid fills this low recess first, though old scarring blunts it too.
    absence: A sharp angle speaks against more than a little fluid in an upright patient.
    written_by_llm:
    - positive
    - negative
  - name: an obscured hemidiaphragm
    role: supporting
    positive: There is an obscured hemidiaphragm indicating pleural effusion.
    negative: There is no obscured hemidiaphragm indicating pleural effusion.
    means: Fluid that lies on the diaphragm erases its outline.
    absence: A small effusion leaves the dome visible.
    written_by_llm:
    - positive
    - negative
  - name: fluid in a fissure
    role: supporting
    positive: There is fluid in a fissure indicating pleural effusion.
    negative: There is no fluid in a fissure indicating pleural effusion.
    means: Pleural fluid can track between the lobes.
    absence: Many effusions stay out of the fissures.
    written_by_llm:
    - positive
    - negative
  sufficient: 2
- name: Emphysema
  term: emphysema
  action: Confirm airflow obstruction with spirometry.
  codes:
    snomed: '87433001'
    radlex: RID4799
  course: chronic
  synonyms:
  - emphysematous
  - COPD
  - chronic obstructive pulmonary disease
  lookalikes:
  - subcutaneous emphysema
  - surgical emphysema
  - mediastinal emphysema
  - soft tissue emphysema
  - wall emphysema
  findings:
  - name: hyperlucent lungs with sparse vessels
    role: decisive
    concept: pulmonary-emphysema
    positive: There are hyperlucent lungs with sparse vessels indicating emphysema.
    negative: There are no hyperlucent lungs with sparse vessels indicating emphysema.
    means: Destroyed alveolar walls take their vessels with them and leave the lung dark.
    absence: Advanced emphysema is unlikely, but mild disease does not show on a radiograph.
    written_by_llm:
    - positive
    - negative
  - name: flattening of the diaphragm
    role: supporting
    positive: There is flattening of the diaphragm indicating emphysema.
    negative: There is no flattening of the diaphragm indicating emphysema.
    means: Trapped air presses the domes flat, which is the most reliable sign of overinflation.
    absence: There is no sign here of marked air trapping.
    written_by_llm:
    - positive
    - negative
  - name: thin-walled bullae
    role: supporting
    positive: There are thin-walled bullae indicating emphysema.
    negative: There are no thin-walled bullae indicating emphysema.
    means: Bullae are air spaces left where lung tissue has broken down.
    absence: Most emphysema forms no visible bullae.
    written_by_llm:
    - positive
    - negative
  - name: a narrow vertical heart
    role: supporting
    positive: There is a narrow vertical heart indicating emphysema.
    negative: There is no narrow vertical heart indicating emphysema.
    means: A low diaphragm draws the heart down into a slender shape.
    absence: Heart disease often masks this sign.
    written_by_llm:
    - positive
    - negative
  sufficient: 2
- name: Fibrosis
  term: pulmonary fibrosis
  action: Consider lung function tests and high-resolution CT.
  codes:
    snomed: '51615001'
  course: chronic
  synonyms:
  - fibrosis
  - fibrotic
  - interstitial lung disease
  lookalikes:
  - cystic fibrosis
  - liver fibrosis
  - hepatic fibrosis
  findings:
  - name: coarse reticular scarring of the lungs
    role: decisive
    concept: pulmonary-fibrosis
    positive: There is coarse reticular scarring of the lungs indicating pulmonary fibrosis.
    negative: There is no coarse reticular scarring of the lungs indicating pulmonary fibrosis.
    means: Scar tissue draws coarse, irregular lines through the lung, and they do not clear.
    absence: Established fibrosis is unlikely; early disease needs CT.
    written_by_llm:
    - positive
    - negative
  - name: honeycombing
    role: supporting
    positive: There is honeycombing indicating pulmonary fibrosis.
    negative: There is no honeycombing indicating pulmonary fibrosis.
    means: Clustered small cysts are the end stage of lung scarring.
    absence: Honeycombing comes late, if at all.
    written_by_llm:
    - positive
    - negative
  - name: reduced lung volumes
    role: supporting
    positive: There are reduced lung volumes indicating pulmonary fibrosis.
    negative: There are no reduced lung volumes indicating pulmonary fibrosis.
    means: Scarred lungs are stiff and shrink, though a shallow breath looks similar.
    absence: Volumes stay normal in early fibrosis, or when there is emphysema as well.
    written_by_llm:
    - positive
    - negative
  - name: upward retraction of a hilum
    role: supporting
    positive: There is upward retraction of the hilum indicating pulmonary fibrosis.
    negative: There is no upward retraction of the hilum indicating pulmonary fibrosis.
    means: Scarring in an upper lobe pulls the hilum towards it.
    absence: Fibrosis at the bases does not lift the hila.
    written_by_llm:
    - positive
    - negative
  sufficient: 2
- name: Hernia
  term: diaphragmatic hernia
  action: Ask a surgeon at once after injury, or with pain or vomiting.
  codes:
    snomed: '39839004'
  course: chronic
  synonyms:
  - hernia
  lookalikes:
  - inguinal hernia
  - umbilical hernia
  - ventral hernia
  - incisional hernia
  findings:
  - name: a rounded retrocardiac mass containing gas
    role: decisive
    concept: diaphragmatic-hernia
    positive: There is a rounded retrocardiac mass containing gas indicating diaphragmatic hernia.
    negative: There is no rounded retrocardiac mass containing gas indicating diaphragmatic hernia.
    means: Gas in a mass behind the heart is usually stomach that has slid up through the hiatus.
    absence: A large hiatal hernia is unlikely; small ones are seldom visible on a frontal film.
    written_by_llm:
    - positive
    - negative
  - name: an air-fluid level behind the heart
    role: supporting
    positive: There is an air-fluid level behind the heart indicating diaphragmatic hernia.
    negative: There is no air-fluid level behind the heart indicating diaphragmatic hernia.
    means: Gas and fluid settle in the herniated stomach when the patient is upright.
    absence: No level forms in an empty hernia or in a patient who is lying down.
    written_by_llm:
    - positive
    - negative
  - name: bowel loops above the diaphragm
    role: supporting
    positive: There are bowel loops above the diaphragm indicating diaphragmatic hernia.
    negative: There are no bowel loops above the diaphragm indicating diaphragmatic hernia.
    means: Bowel reaches the chest through a congenital or traumatic defect in the diaphragm.
    absence: Most hernias hold only stomach or fat.
    written_by_llm:
    - positive
    - negative
  sufficient: 2
- name: Infiltration
  term: infiltration
  action: Look for infection; repeat the film in six weeks.
  codes:
    snomed: '409609008'
  course: acute
  synonyms:
  - infiltrate
  - infiltrative
  findings:
  - name: ill-defined patchy lung opacities
    role: decisive
    concept: lung-infiltrate
    positive: There are ill-defined patchy lung opacities indicating infiltration.
    negative: There are no ill-defined patchy lung opacities indicating infiltration.
    means: Cells or fluid have gathered in the lung; the pattern alone does not tell infection from other causes.
    absence: This is what the term describes, so a sizeable infiltrate is unlikely.
    written_by_llm:
    - positive
    - negative
  - name: hazy ground-glass opacity
    role: supporting
    positive: There is a hazy ground-glass opacity.
    negative: There is no hazy ground-glass opacity.
    means: Partly filled alveoli veil the lung while its vessels stay visible.
    absence: Faint haze is often visible only on CT.
    written_by_llm:
    - positive
    - negative
  - name: peribronchial cuffing
    role: supporting
    positive: There is peribronchial cuffing.
    negative: There is no peribronchial cuffing.
    means: Inflammation or fluid has thickened the tissue around the bronchi.
    absence: An infiltrate in the alveoli can spare the bronchial walls.
    written_by_llm:
    - positive
    - negative
  sufficient: 2
  explained_by:
    Edema: Fluid in the lung causes the same haze and the same thickening around the bronchi.
- name: Mass
  term: lung mass
  urgency: soon
  action: Compare with earlier films, and consider chest CT soon.
  codes:
    snomed: '309529002'
    radlex: RID39056
  course: chronic
  synonyms:
  - mass
  - lung tumor
  - lung tumour
  - lung cancer
  - lung carcinoma
  lookalikes:
  - mass effect
  - body mass
  - muscle mass
  - breast mass
  - renal mass
  - abdominal mass
  - neck mass
  findings:
  - name: a large rounded lung opacity
    role: decisive
    concept: lung-mass
    positive: There is a large, rounded lung opacity indicating lung mass.
    negative: There is no large, rounded lung opacity indicating lung mass.
    means: A rounded opacity over 3 cm is a mass, and is treated as cancer until shown otherwise.
    absence: A mass is unlikely, though the apices, the hila and the heart can hide one.
    written_by_llm:
    - positive
    - negative
  - name: an opacity with spiculated margins
    role: supporting
    positive: There is an opacity with spiculated margins indicating lung mass.
    negative: There is no opacity with spiculated margins indicating lung mass.
    means: Strands that radiate from a lesion suggest that it is invading the lung around it.
    absence: Metastases and benign masses usually have smooth edges.
    written_by_llm:
    - positive
    - negative
  - name: unilateral hilar enlargement
    role: supporting
    positive: There is unilateral hilar enlargement indicating lung mass.
    negative: There is no unilateral hilar enlargement indicating lung mass.
    means: One bulky hilum suggests a central tumour or spread to its lymph nodes.
    absence: A peripheral mass can leave the hilum normal.
    written_by_llm:
    - positive
    - negative
  - name: a thick-walled cavity
    role: supporting
    positive: There is a thick-walled cavity indicating lung mass.
    negative: There is no thick-walled cavity indicating lung mass.
    means: A mass can outgrow its blood supply and break down in the middle.
    absence: Most masses are solid.
    written_by_llm:
    - positive
    - negative
  sufficient: 2
- name: Nodule
  term: lung nodule
  urgency: soon
  action: Compare with earlier films, and consider chest CT.
  codes:
    snomed: '786838002'
    radlex: RID50149
  course: chronic
  synonyms:
  - nodule
  lookalikes:
  - thyroid nodule
  - breast nodule
  - skin nodule
  - adrenal nodule
  findings:
  - name: a small round lung opacity
    role: decisive
    concept: lung-nodule
    positive: There is a small round lung opacity indicating lung nodule.
    negative: There is no small round lung opacity indicating lung nodule.
    means: A round opacity of up to 3 cm is a nodule, which needs comparison with older films or a CT.
    absence: Nodules under about 1 cm, or behind bone or the heart, are easily missed.
    written_by_llm:
    - positive
    - negative
  - name: multiple scattered round opacities
    role: supporting
    positive: There are multiple scattered round opacities indicating lung nodule.
    negative: There are no multiple scattered round opacities indicating lung nodule.
    means: Many round shadows suggest metastases or granulomas.
    absence: Nodules are often single.
    written_by_llm:
    - positive
    - negative
  - name: a small calcified lung opacity
    role: supporting
    positive: There is a small calcified lung opacity indicating lung nodule.
    negative: There is no small calcified lung opacity indicating lung nodule.
    means: A densely calcified spot is usually a healed, harmless granuloma.
    absence: It is the nodules without calcium that need follow-up.
    written_by_llm:
    - positive
    - negative
  sufficient: 2
- name: Pleural_Thickening
  term: pleural thickening
  action: Compare the pleura with earlier films, and ask about asbestos.
  course: chronic
  synonyms:
  - thickened pleura
  - pleural scarring
  - pleural plaque
  - apical capping
  findings:
  - name: a thickened pleural line along the chest wall
    role: decisive
    concept: pleural-thickening
    positive: There is a thickened pleural line along the chest wall indicating pleural thickening.
    negative: There is no thickened pleural line along the chest wall indicating pleural thickening.
    means: Scarred pleura forms a band between the lung and the ribs that does not move with posture.
    absence: Marked thickening is unlikely, though it shows only where the beam meets it edge-on.
    written_by_llm:
    - positive
    - negative
  - name: an apical pleural cap
    role: supporting
    positive: There is an apical pleural cap indicating pleural thickening.
    negative: There is no apical pleural cap indicating pleural thickening.
    means: A cap over the apex is usually old scarring; a thick cap on one side may be a tumour.
    absence: Thickening lower in the chest spares the apex.
    written_by_llm:
    - positive
    - negative
  - name: calcified pleural plaques
    role: supporting
    positive: There are calcified pleural plaques indicating pleural thickening.
    negative: There are no calcified pleural plaques indicating pleural thickening.
    means: Calcified plaques follow asbestos exposure, or old blood or pus in the pleural space.
    absence: Thickened pleura often holds no calcium.
    written_by_llm:
    - positive
    - negative
  - name: blunting of the costophrenic angle
    role: supporting
    positive: There is blunting of the costophrenic angle.
    negative: There is no blunting of the costophrenic angle.
    means: Scarring after an effusion or empyema often seals this recess.
    absence: Plaques typically spare the angles.
    written_by_llm:
    - positive
    - negative
  sufficient: 2
- name: Pneumonia
  term: pneumonia
  urgency: soon
  action: Assess for pneumonia and its severity, and treat by local guidelines if it fits.
  codes:
    snomed: '233604007'
    radlex: RID5350
  course: acute
  synonyms:
  - bronchopneumonia
  - lung infection
  - chest infection
  symptoms:
  - fever
  - febrile
  - pyrexia
  - productive cough
  - purulent sputum
  labs:
  - names:
    - CRP
    - C-reactive protein
    above: 50.0
    unit: mg/L
  - names:
    - procalcitonin
    - PCT
    above: 0.25
    unit: ng/mL
  findings:
  - name: focal airspace opacity
    role: decisive
    concept: pneumonia
    positive: There is a focal airspace opacity indicating pneumonia.
    negative: There is no focal airspace opacity indicating pneumonia.
    means: Infected alveoli fill with pus; together with fever or cough, this is the picture of pneumonia.
    absence: Pneumonia is less likely, but the film can be clear early on, or in a dehydrated or neutropenic patient.
    written_by_llm:
    - positive
    - negative
  - name: air bronchograms
    role: supporting
    positive: There are air bronchograms.
    negative: There are no air bronchograms.
    means: Open bronchi within solid lung are typical of lobar infection.
    absence: Bronchopneumonia and viral infection often lack them.
    written_by_llm:
    - positive
    - negative
  - name: patchy peribronchial opacities
    role: supporting
    positive: There are patchy peribronchial opacities indicating pneumonia.
    negative: There are no patchy peribronchial opacities indicating pneumonia.
    means: Infection that spreads along the airways gives scattered patches.
    absence: Lobar pneumonia does not spread in this way.
    written_by_llm:
    - positive
    - negative
  - name: a displaced fissure
    role: against
    positive: There is a displaced fissure.
    negative: There is no displaced fissure.
    means: A fissure drawn towards an opacity means lost volume, which favours collapse over infection.
    absence: Infected lung usually keeps its volume.
    written_by_llm:
    - positive
    - negative
  sufficient: 2
- name: Pneumothorax
  term: pneumothorax
  urgency: urgent
  action: Examine the patient now, and confirm a pneumothorax on the film or by ultrasound before any drain.
  codes:
    snomed: '36118008'
    radlex: RID5352
  caveats:
    ap: In a patient who is lying down, air gathers in front of the lung and may show no pleural line.
  course: acute
  synonyms:
  - pneumothoraces
  - hydropneumothorax
  - pleural air
  - PTX
  findings:
  - name: a visible visceral pleural line
    role: decisive
    concept: pneumothorax
    positive: There is a visible visceral pleural line indicating pneumothorax.
    negative: There is no visible visceral pleural line indicating pneumothorax.
    means: The lung's edge shows as a thin line only when air separates it from the chest wall.
    absence: This is the key sign, but a small pneumothorax, or one in a supine patient, may not show it.
    written_by_llm:
    - positive
    - negative
  - name: a peripheral lucency without lung markings
    role: supporting
    positive: There is a peripheral lucency without lung markings indicating pneumothorax.
    negative: There is no peripheral lucency without lung markings indicating pneumothorax.
    means: Pleural air holds no vessels, so it looks darker and emptier than lung.
    absence: Vessels that reach the chest wall speak against a large pneumothorax.
    written_by_llm:
    - positive
    - negative
  - name: a deep sulcus sign
    role: supporting
    positive: There is a deep sulcus sign indicating pneumothorax.
    negative: There is no deep sulcus sign indicating pneumothorax.
    means: In a supine patient, air gathers at the base and deepens the costophrenic angle.
    absence: This sign is expected only on supine films.
    written_by_llm:
    - positive
    - negative
  - name: retraction of the lung towards the hilum
    role: supporting
    positive: There is retraction of the lung towards the hilum indicating pneumothorax.
    negative: There is no retraction of the lung towards the hilum indicating pneumothorax.
    means: A lung that is no longer held to the chest wall shrinks towards its root.
    absence: A small pneumothorax leaves the lung nearly full.
    written_by_llm:
    - positive
    - negative
  sufficient: 2
