format: 1
name: chexpert
description: The 14 labels of CheXpert, which are 13 conditions and No Finding.
author: Model-written from textbook radiology; not clinically reviewed.
llm: HuggingFaceTB/SmolLM2-1.7B-Instruct
guidelines_digest: c3b4d090e8d9ef07bcd1e5fbc4688ebe60c32847551771c0186f55d290895658
diseases:
- name: Enlarged Cardiomediastinum
  term: enlarged cardiomediastinum
  action: Compare with an upright PA film; with chest pain or injury, consider CT now.
  caveats:
    ap: A bedside AP view magnifies the heart and the mediastinum.
    child: The thymus normally widens a young child's mediastinum.
  course: chronic
  synonyms:
  - widened mediastinum
  - mediastinal widening
  - mediastinal enlargement
  normal:
  - mediastinum normal
  - mediastinal normal
  - normal mediastinal
  - cardiomediastinal normal
  findings:
  - name: an enlarged cardiac silhouette
    role: decisive
    concept: cardiomegaly
    positive: There is an enlarged cardiac silhouette.
    negative: There is no enlarged cardiac silhouette.
    means: The heart forms most of the central shadow, so a large heart enlarges the whole.
    absence: The lower part of the central shadow is of normal width; the upper part is judged separately.
    written_by_llm:
    - positive
    - negative
  - name: widening of the upper mediastinum
    role: decisive
    positive: There is a widening of the upper mediastinum indicating enlarged cardiomediastinum.
    negative: There is no widening of the upper mediastinum indicating enlarged cardiomediastinum.
    means: A dilated aorta, enlarged nodes, a mass or blood can each widen the space above the heart.
    absence: A large mass or haematoma above the heart is unlikely.
    written_by_llm:
    - positive
    - negative
  - name: a bulging mediastinal contour
    role: supporting
    positive: There is a bulging mediastinal contour indicating enlarged cardiomediastinum.
    negative: There is no bulging mediastinal contour indicating enlarged cardiomediastinum.
    means: A local bulge points to a mass, enlarged nodes or an aneurysm.
    absence: Even, overall enlargement leaves the contour smooth.
    written_by_llm:
    - positive
    - negative
  - name: a thickened right paratracheal stripe
    role: supporting
    positive: There is a thickened right paratracheal stripe indicating enlarged cardiomediastinum.
    negative: There is no thickened right paratracheal stripe indicating enlarged cardiomediastinum.
    means: Nodes, fat or blood beside the trachea thicken this normally thin line.
    absence: Enlargement elsewhere in the mediastinum spares this line.
    written_by_llm:
    - positive
    - negative
  sufficient: 2
- name: Cardiomegaly
  term: cardiomegaly
  action: Look for heart failure; consider an ECG and an echocardiogram.
  codes:
    snomed: '8186001'
  implies:
  - Enlarged Cardiomediastinum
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
    positive: There is an enlarged cardiac silhouette.
    negative: There is no enlarged cardiac silhouette.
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
- name: Lung Opacity
  term: lung opacity
  action: Look for infection; repeat the film in six weeks.
  course: acute
  synonyms:
  - opacity
  - opacification
  - airspace disease
  - infiltrate
  findings:
  - name: ill-defined patchy lung opacities
    role: decisive
    concept: lung-infiltrate
    positive: There are ill-defined patchy lung opacities indicating lung opacity.
    negative: There are no ill-defined patchy lung opacities indicating lung opacity.
    means: Something denser than air, such as fluid, pus or cells, has gathered in parts of the lung.
    absence: Scattered airspace disease is unlikely.
    written_by_llm:
    - positive
    - negative
  - name: confluent airspace opacity
    role: decisive
    concept: consolidation
    positive: There is confluent airspace opacity.
    negative: There is no confluent airspace opacity.
    means: A whole region of lung has had its air replaced.
    absence: No large region of lung appears to be filled.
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
  - name: a reticular lung pattern
    role: supporting
    positive: There is a reticular lung pattern indicating lung opacity.
    negative: There is no reticular lung pattern indicating lung opacity.
    means: A net of fine lines shows that the lung's supporting tissue is thickened.
    absence: Opacity in the air spaces forms no such net.
    written_by_llm:
    - positive
    - negative
  sufficient: 2
- name: Lung Lesion
  term: lung lesion
  urgency: soon
  action: Compare with earlier films, and consider chest CT.
  implies:
  - Lung Opacity
  course: chronic
  synonyms:
  - nodule
  - mass
  - cavitary lesion
  lookalikes:
  - mass effect
  - body mass
  - muscle mass
  - breast mass
  - renal mass
  - abdominal mass
  - thyroid nodule
  findings:
  - name: a small round lung opacity
    role: decisive
    concept: lung-nodule
    positive: There is a small round lung opacity indicating lung lesion.
    negative: There is no small round lung opacity indicating lung lesion.
    means: A round opacity of up to 3 cm is a nodule, which needs comparison with older films or a CT.
    absence: Nodules under about 1 cm, or behind bone or the heart, are easily missed.
    written_by_llm:
    - positive
    - negative
  - name: a large rounded lung opacity
    role: decisive
    concept: lung-mass
    positive: There is a large, rounded lung opacity indicating lung lesion.
    negative: There is no large, rounded lung opacity indicating lung lesion.
    means: A rounded opacity over 3 cm is a mass, and is treated as cancer until shown otherwise.
    absence: A mass is unlikely, though the apices, the hila and the heart can hide one.
    written_by_llm:
    - positive
    - negative
  - name: an opacity with spiculated margins
    role: supporting
    positive: There is an opacity with spiculated margins indicating lung lesion.
    negative: There is no opacity with spiculated margins indicating lung lesion.
    means: Strands that radiate from a lesion suggest that it is invading the lung around it.
    absence: Benign lesions and metastases usually have smooth edges.
    written_by_llm:
    - positive
    - negative
  - name: a thick-walled cavity
    role: supporting
    positive: There is a thick-walled cavity indicating lung lesion.
    negative: There is no thick-walled cavity indicating lung lesion.
    means: A lesion whose centre has broken down may be a tumour or an abscess.
    absence: Most lung lesions are solid.
    written_by_llm:
    - positive
    - negative
  sufficient: 2
- name: Edema
  term: pulmonary edema
  urgency: urgent
  action: Check oxygen and fluid status now, and look for heart failure.
  codes:
    snomed: '19242006'
    radlex: RID4866
  implies:
  - Lung Opacity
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
    positive: There is peribronchial cuffing indicating pulmonary edema.
    negative: There is no peribronchial cuffing indicating pulmonary edema.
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
- name: Consolidation
  term: consolidation
  urgency: soon
  action: Look for infection; repeat the film in six weeks.
  codes:
    snomed: '95436008'
    radlex: RID43255
  implies:
  - Lung Opacity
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
    positive: There is confluent airspace opacity.
    negative: There is no confluent airspace opacity.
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
- name: Pneumonia
  term: pneumonia
  urgency: soon
  action: Assess for pneumonia and its severity, and treat by local guidelines if it fits.
  codes:
    snomed: '233604007'
    radlex: RID5350
  implies:
  - Lung Opacity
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
- name: Atelectasis
  term: atelectasis
  action: Check breathing and oxygen; repeat the film if it does not clear.
  codes:
    snomed: '46621007'
    radlex: RID28493
  implies:
  - Lung Opacity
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
- name: Pleural Effusion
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
    positive: There is blunting of the costophrenic angle indicating pleural effusion.
    negative: There is no blunting of the costophrenic angle indicating pleural effusion.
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
- name: Pleural Other
  term: pleural abnormality
  action: Compare the pleura with earlier films, and ask about asbestos.
  course: chronic
  synonyms:
  - pleural thickening
  - pleural plaque
  - pleural scarring
  - fibrothorax
  findings:
  - name: a thickened pleural line along the chest wall
    role: decisive
    concept: pleural-thickening
    positive: There is a thickened pleural line along the chest wall indicating pleural abnormality.
    negative: There is no thickened pleural line along the chest wall indicating pleural abnormality.
    means: Scarred pleura forms a band between the lung and the ribs that does not move with posture.
    absence: Marked thickening is unlikely, though it shows only where the beam meets it edge-on.
    written_by_llm:
    - positive
    - negative
  - name: calcified pleural plaques
    role: decisive
    positive: There are calcified pleural plaques indicating pleural abnormality.
    negative: There are no calcified pleural plaques indicating pleural abnormality.
    means: Calcified plaques follow asbestos exposure, or old blood or pus in the pleural space.
    absence: Plaques without calcium are hard to see on a radiograph.
    written_by_llm:
    - positive
    - negative
  - name: an apical pleural cap
    role: supporting
    positive: There is an apical pleural cap indicating pleural abnormality.
    negative: There is no apical pleural cap indicating pleural abnormality.
    means: A cap over the apex is usually old scarring; a thick cap on one side may be a tumour.
    absence: Pleural disease lower in the chest spares the apex.
    written_by_llm:
    - positive
    - negative
  - name: a lobulated pleural mass
    role: supporting
    positive: There is a lobulated pleural mass indicating pleural abnormality.
    negative: There is no lobulated pleural mass indicating pleural abnormality.
    means: Lumpy pleura suggests metastases or mesothelioma.
    absence: Benign pleural disease is usually smooth.
    written_by_llm:
    - positive
    - negative
  sufficient: 2
- name: Fracture
  term: fracture
  urgency: soon
  action: Examine the painful site, and look for a pneumothorax.
  codes:
    snomed: '125605004'
    radlex: RID4650
  course: chronic
  synonyms:
  - fractured
  - broken rib
  findings:
  - name: a cortical break in a rib
    role: decisive
    positive: There is a cortical break in a rib indicating fracture.
    negative: There is no cortical break in a rib indicating fracture.
    means: A step or gap in a rib's outline is a fracture; look for a pneumothorax or blood beneath it.
    absence: A frontal film misses many undisplaced rib fractures, so local tenderness still counts.
    written_by_llm:
    - positive
    - negative
  - name: a displaced clavicle fragment
    role: decisive
    positive: There is a displaced clavicle fragment indicating fracture.
    negative: There is no displaced clavicle fragment indicating fracture.
    means: The fragments of a broken clavicle are pulled apart by muscle and by the weight of the arm.
    absence: An undisplaced crack in the clavicle may need a view of its own.
    written_by_llm:
    - positive
    - negative
  - name: callus around a rib
    role: supporting
    positive: There is a callus around a rib indicating fracture.
    negative: There is no callus around a rib indicating fracture.
    means: New bone around a rib marks a fracture that is some weeks old.
    absence: A fresh fracture has not yet formed callus.
    written_by_llm:
    - positive
    - negative
  - name: an angular rib deformity
    role: supporting
    positive: There is an angular rib deformity indicating fracture.
    negative: There is no angular rib deformity indicating fracture.
    means: A kink in a rib's curve suggests a buckled or healed break.
    absence: Undisplaced fractures keep the rib's curve.
    written_by_llm:
    - positive
    - negative
  sufficient: 2
- name: Support Devices
  term: support devices
  action: Check the position of each tube and line on the film.
  codes:
    snomed: '49062001'
  synonyms:
  - catheter
  - pacemaker
  - endotracheal tube
  - nasogastric tube
  - feeding tube
  - chest tube
  - central line
  - PICC
  findings:
  - name: an endotracheal tube
    role: decisive
    positive: There is an endotracheal tube indicating support devices.
    negative: There is no endotracheal tube indicating support devices.
    means: The patient is intubated; in an adult the tip belongs about 5 cm above the carina.
    absence: The airway does not appear to be intubated.
    written_by_llm:
    - positive
    - negative
  - name: a central venous catheter
    role: decisive
    positive: There is a central venous catheter indicating support devices.
    negative: There is no central venous catheter indicating support devices.
    means: A line runs towards the heart; its tip usually belongs in the superior vena cava.
    absence: Fine catheters can be hard to see over the mediastinum.
    written_by_llm:
    - positive
    - negative
  - name: a nasogastric tube
    role: decisive
    positive: There is a nasogastric tube indicating support devices.
    negative: There is no nasogastric tube indicating support devices.
    means: A tube runs down the midline; its tip must be seen in the stomach before it is used.
    absence: A fine feeding tube can be lost against the spine.
    written_by_llm:
    - positive
    - negative
  - name: a cardiac pacemaker
    role: decisive
    positive: There is a cardiac pacemaker indicating support devices.
    negative: There is no cardiac pacemaker indicating support devices.
    means: A generator in the chest wall sends leads into the heart.
    absence: These devices are dense and rarely missed.
    written_by_llm:
    - positive
    - negative
  - name: a chest drain
    role: decisive
    positive: There is a chest drain indicating support devices.
    negative: There is no chest drain indicating support devices.
    means: A tube is draining the pleural space; all of its side holes belong inside the chest.
    absence: A small drain at the base may lie outside the analysed region.
    written_by_llm:
    - positive
    - negative
  sufficient: 1
