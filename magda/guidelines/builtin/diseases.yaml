# Every built-in disease, defined once. A set takes one with `use: NAME`.
# Model-written from textbook radiology and not clinically reviewed.

aortic calcification:
  action: Review the cardiovascular risk; no urgent step is needed.
  course: chronic
  synonyms: [calcified aorta, aorta calcification, atherosclerotic aorta, aortic atherosclerosis]
  sufficient: 2
  findings:
    - name: curved calcification in the aortic knob
      role: decisive
      means: A thin bright arc in the knob is calcium in the aortic wall, seen edge-on.
      absence: The knob is where aortic calcium shows first, so heavy calcification is unlikely.
    - name: linear calcification along the descending aorta
      role: supporting
      means: Plaque in the descending aorta shows as a fine line behind the heart.
      absence: This part of the aorta is often hidden by the heart and the spine.
    - name: a dense aortic arch
      role: supporting
      means: A thickened, atherosclerotic wall makes the arch stand out.
      absence: Thin plaque does not change the density of the arch.

atelectasis:
  action: Check breathing and oxygen; repeat the film if it does not clear.
  course: acute
  codes: {snomed: 46621007, radlex: RID28493}
  synonyms: [atelectatic, atelectases, lobar collapse, lobe collapse, lung collapse, collapse lobe, collapse lung]
  implies: [lung opacity]
  explains:
    consolidation: Airless, collapsed lung is just as opaque and also hides the borders that it touches.
  sufficient: 2
  findings:
    - name: band-like opacity with lung volume loss
      concept: atelectasis
      role: decisive
      means: Lung that has lost its air becomes both denser and smaller, which is the mark of collapse.
      absence: This is the usual appearance of collapse, though the heart can hide a collapsed left lower lobe.
    - name: a displaced fissure
      role: supporting
      means: A fissure moves towards a lobe that has shrunk.
      absence: Small areas of collapse leave the fissures in place.
    - name: an elevated hemidiaphragm
      role: supporting
      means: The diaphragm rises to fill the space that collapsed lung gives up.
      absence: The diaphragm moves only when a good deal of volume is lost.
    - name: dense lobar opacity
      role: supporting
      means: A collapsed lobe holds no air and so turns white.
      absence: Collapse of a whole lobe is unlikely, but smaller areas remain possible.
    - name: an obscured heart border
      role: supporting
      means: Airless lung that lies against the heart erases its outline.
      absence: The middle lobe and the lingula, which touch the heart, are probably aerated.

cardiomegaly:
  action: Look for heart failure; consider an ECG and an echocardiogram.
  course: chronic
  codes: {snomed: 8186001}
  synonyms:
    [enlarged heart, heart enlarged, large heart, heart large, heart enlargement, enlargement heart, borderline heart,
     heart borderline, cardiac enlargement, enlarged cardiac, cardiac enlarged, enlargement cardiac]
  normal: [heart normal, normal heart, cardiac normal, normal cardiac, cardiomediastinal normal]
  implies: [enlarged cardiomediastinum]
  caveats:
    ap: A bedside AP view magnifies the heart, so a normal heart can look enlarged.
    child: A young child's heart is normally wide, and the thymus adds to its shadow.
  sufficient: 2
  findings:
    - name: an enlarged cardiac silhouette
      concept: cardiomegaly
      measure: cardiothoracic-ratio
      above: 0.5
      role: decisive
      means: A heart wider than half of the chest on an upright PA film is enlarged; pericardial fluid looks the same.
      absence: Heart size is judged by this outline, so marked enlargement is unlikely.
    - name: lateral displacement of the cardiac apex
      role: supporting
      means: A dilated left ventricle pushes the apex outwards and down.
      absence: Other chambers can enlarge without moving the apex.
    - name: a prominent right heart border
      role: supporting
      means: An enlarged right atrium bulges into the right chest.
      absence: Enlargement of the left heart alone leaves this border in place.
    - name: splaying of the carina
      role: supporting
      means: An enlarged left atrium lifts the left main bronchus.
      absence: This sign needs a very large left atrium and is often missing.

consolidation:
  urgency: soon
  action: Look for infection; repeat the film in six weeks.
  course: acute
  codes: {snomed: 95436008, radlex: RID43255}
  synonyms: [consolidative, consolidated, airspace disease, air space disease]
  implies: [lung opacity]
  sufficient: 2
  findings:
    - name: confluent airspace opacity
      concept: consolidation
      role: decisive
      means: Alveoli filled with pus, fluid or blood merge into one white area, while the lung keeps its volume.
      absence: This is the defining appearance, though the heart or the diaphragm can hide a small area.
    - name: air bronchograms
      role: supporting
      means: Open bronchi show as dark branches only when the lung around them is solid.
      absence: Bronchi plugged with secretions do not show, even in solid lung.
    - name: dense lobar opacity
      role: supporting
      means: Filled alveoli spread through a lobe until a fissure stops them.
      absence: Consolidation can also be patchy or confined to a segment.
    - name: an obscured heart border
      role: supporting
      means: Solid lung that lies against the heart erases its outline.
      absence: Consolidation in the lower lobes or near the apex spares this border.

diaphragmatic hernia:
  action: Ask a surgeon at once after injury, or with pain or vomiting.
  course: chronic
  codes: {snomed: 39839004}
  synonyms: [hernia]
  lookalikes: [inguinal hernia, umbilical hernia, ventral hernia, incisional hernia]
  sufficient: 2
  findings:
    - name: a rounded retrocardiac mass containing gas
      concept: diaphragmatic-hernia
      role: decisive
      means: Gas in a mass behind the heart is usually stomach that has slid up through the hiatus.
      absence: A large hiatal hernia is unlikely; small ones are seldom visible on a frontal film.
    - name: an air-fluid level behind the heart
      role: supporting
      means: Gas and fluid settle in the herniated stomach when the patient is upright.
      absence: No level forms in an empty hernia or in a patient who is lying down.
    - name: bowel loops above the diaphragm
      role: supporting
      means: Bowel reaches the chest through a congenital or traumatic defect in the diaphragm.
      absence: Most hernias hold only stomach or fat.

emphysema:
  action: Confirm airflow obstruction with spirometry.
  course: chronic
  codes: {snomed: 87433001, radlex: RID4799}
  synonyms: [emphysematous, COPD, chronic obstructive pulmonary disease]
  lookalikes: [subcutaneous emphysema, surgical emphysema, mediastinal emphysema, soft tissue emphysema, wall emphysema]
  sufficient: 2
  findings:
    - name: hyperlucent lungs with sparse vessels
      concept: pulmonary-emphysema
      role: decisive
      means: Destroyed alveolar walls take their vessels with them and leave the lung dark.
      absence: Advanced emphysema is unlikely, but mild disease does not show on a radiograph.
    - name: flattening of the diaphragm
      role: supporting
      means: Trapped air presses the domes flat, which is the most reliable sign of overinflation.
      absence: There is no sign here of marked air trapping.
    - name: thin-walled bullae
      role: supporting
      means: Bullae are air spaces left where lung tissue has broken down.
      absence: Most emphysema forms no visible bullae.
    - name: a narrow vertical heart
      role: supporting
      means: A low diaphragm draws the heart down into a slender shape.
      absence: Heart disease often masks this sign.

enlarged cardiomediastinum:
  action: Compare with an upright PA film; with chest pain or injury, consider CT now.
  course: chronic
  synonyms: [widened mediastinum, mediastinal widening, mediastinal enlargement]
  normal: [mediastinum normal, mediastinal normal, normal mediastinal, cardiomediastinal normal]
  caveats:
    ap: A bedside AP view magnifies the heart and the mediastinum.
    child: The thymus normally widens a young child's mediastinum.
  sufficient: 2
  findings:
    - name: an enlarged cardiac silhouette
      concept: cardiomegaly
      role: decisive
      means: The heart forms most of the central shadow, so a large heart enlarges the whole.
      absence: The lower part of the central shadow is of normal width; the upper part is judged separately.
    - name: widening of the upper mediastinum
      role: decisive
      means: A dilated aorta, enlarged nodes, a mass or blood can each widen the space above the heart.
      absence: A large mass or haematoma above the heart is unlikely.
    - name: a bulging mediastinal contour
      role: supporting
      means: A local bulge points to a mass, enlarged nodes or an aneurysm.
      absence: Even, overall enlargement leaves the contour smooth.
    - name: a thickened right paratracheal stripe
      role: supporting
      means: Nodes, fat or blood beside the trachea thicken this normally thin line.
      absence: Enlargement elsewhere in the mediastinum spares this line.

fracture:
  urgency: soon
  action: Examine the painful site, and look for a pneumothorax.
  course: chronic
  codes: {snomed: 125605004, radlex: RID4650}
  synonyms: [fractured, broken rib]
  sufficient: 2
  findings:
    - name: a cortical break in a rib
      role: decisive
      means: A step or gap in a rib's outline is a fracture; look for a pneumothorax or blood beneath it.
      absence: A frontal film misses many undisplaced rib fractures, so local tenderness still counts.
    - name: a displaced clavicle fragment
      role: decisive
      means: The fragments of a broken clavicle are pulled apart by muscle and by the weight of the arm.
      absence: An undisplaced crack in the clavicle may need a view of its own.
    - name: callus around a rib
      role: supporting
      means: New bone around a rib marks a fracture that is some weeks old.
      absence: A fresh fracture has not yet formed callus.
    - name: an angular rib deformity
      role: supporting
      means: A kink in a rib's curve suggests a buckled or healed break.
      absence: Undisplaced fractures keep the rib's curve.

infiltration:
  action: Look for infection; repeat the film in six weeks.
  course: acute
  codes: {snomed: 409609008}
  synonyms: [infiltrate, infiltrative]
  implies: [lung opacity]
  sufficient: 2
  findings:
    - name: ill-defined patchy lung opacities
      concept: lung-infiltrate
      role: decisive
      means: Cells or fluid have gathered in the lung; the pattern alone does not tell infection from other causes.
      absence: This is what the term describes, so a sizeable infiltrate is unlikely.
    - name: hazy ground-glass opacity
      role: supporting
      means: Partly filled alveoli veil the lung while its vessels stay visible.
      absence: Faint haze is often visible only on CT.
    - name: peribronchial cuffing
      role: supporting
      means: Inflammation or fluid has thickened the tissue around the bronchi.
      absence: An infiltrate in the alveoli can spare the bronchial walls.

lung lesion:
  urgency: soon
  action: Compare with earlier films, and consider chest CT.
  course: chronic
  synonyms: [nodule, mass, cavitary lesion]
  lookalikes: [mass effect, body mass, muscle mass, breast mass, renal mass, abdominal mass, thyroid nodule]
  implies: [lung opacity]
  sufficient: 2
  findings:
    - name: a small round lung opacity
      concept: lung-nodule
      role: decisive
      means: A round opacity of up to 3 cm is a nodule, which needs comparison with older films or a CT.
      absence: Nodules under about 1 cm, or behind bone or the heart, are easily missed.
    - name: a large rounded lung opacity
      concept: lung-mass
      role: decisive
      means: A rounded opacity over 3 cm is a mass, and is treated as cancer until shown otherwise.
      absence: A mass is unlikely, though the apices, the hila and the heart can hide one.
    - name: an opacity with spiculated margins
      role: supporting
      means: Strands that radiate from a lesion suggest that it is invading the lung around it.
      absence: Benign lesions and metastases usually have smooth edges.
    - name: a thick-walled cavity
      role: supporting
      means: A lesion whose centre has broken down may be a tumour or an abscess.
      absence: Most lung lesions are solid.

lung mass:
  urgency: soon
  action: Compare with earlier films, and consider chest CT soon.
  course: chronic
  codes: {snomed: 309529002, radlex: RID39056}
  synonyms: [mass, lung tumor, lung tumour, lung cancer, lung carcinoma]
  lookalikes: [mass effect, body mass, muscle mass, breast mass, renal mass, abdominal mass, neck mass]
  implies: [lung lesion]
  sufficient: 2
  findings:
    - name: a large rounded lung opacity
      concept: lung-mass
      role: decisive
      means: A rounded opacity over 3 cm is a mass, and is treated as cancer until shown otherwise.
      absence: A mass is unlikely, though the apices, the hila and the heart can hide one.
    - name: an opacity with spiculated margins
      role: supporting
      means: Strands that radiate from a lesion suggest that it is invading the lung around it.
      absence: Metastases and benign masses usually have smooth edges.
    - name: unilateral hilar enlargement
      role: supporting
      means: One bulky hilum suggests a central tumour or spread to its lymph nodes.
      absence: A peripheral mass can leave the hilum normal.
    - name: a thick-walled cavity
      role: supporting
      means: A mass can outgrow its blood supply and break down in the middle.
      absence: Most masses are solid.

lung nodule:
  urgency: soon
  action: Compare with earlier films, and consider chest CT.
  course: chronic
  codes: {snomed: 786838002, radlex: RID50149}
  synonyms: [nodule]
  lookalikes: [thyroid nodule, breast nodule, skin nodule, adrenal nodule]
  implies: [lung lesion]
  sufficient: 2
  findings:
    - name: a small round lung opacity
      concept: lung-nodule
      role: decisive
      means: A round opacity of up to 3 cm is a nodule, which needs comparison with older films or a CT.
      absence: Nodules under about 1 cm, or behind bone or the heart, are easily missed.
    - name: multiple scattered round opacities
      role: supporting
      means: Many round shadows suggest metastases or granulomas.
      absence: Nodules are often single.
    - name: a small calcified lung opacity
      role: supporting
      means: A densely calcified spot is usually a healed, harmless granuloma.
      absence: It is the nodules without calcium that need follow-up.

lung opacity:
  action: Look for infection; repeat the film in six weeks.
  course: acute
  synonyms: [opacity, opacification, airspace disease, infiltrate]
  sufficient: 2
  findings:
    - name: ill-defined patchy lung opacities
      concept: lung-infiltrate
      role: decisive
      means: Something denser than air, such as fluid, pus or cells, has gathered in parts of the lung.
      absence: Scattered airspace disease is unlikely.
    - name: confluent airspace opacity
      concept: consolidation
      role: decisive
      means: A whole region of lung has had its air replaced.
      absence: No large region of lung appears to be filled.
    - name: hazy ground-glass opacity
      role: supporting
      means: Partly filled alveoli veil the lung while its vessels stay visible.
      absence: Faint haze is often visible only on CT.
    - name: a reticular lung pattern
      role: supporting
      means: A net of fine lines shows that the lung's supporting tissue is thickened.
      absence: Opacity in the air spaces forms no such net.

misplaced endotracheal tube:
  urgency: urgent
  action: Check the airway tube now, by capnography, its depth and both breath sounds.
  course: acute
  synonyms: [mainstem intubation, endobronchial intubation, malpositioned endotracheal tube]
  caveats:
    child: A child's trachea is short, so the distances that hold for adults do not apply.
  sufficient: 2
  findings:
    - name: an endotracheal tube tip in a main bronchus
      role: decisive
      means: A tube past the carina ventilates one lung only and needs to be drawn back.
      absence: Check the tip yourself; in an adult it belongs about 5 cm above the carina.
    - name: an endotracheal tube tip above the clavicles
      role: decisive
      means: A tube this high can slip out or injure the vocal cords.
      absence: The tip moves with the neck, so look again after the patient is moved.
    - name: collapse of the left lung
      role: supporting
      means: The left lung empties when a tube in the right bronchus bypasses it.
      absence: Collapse takes time to develop after a tube slips.
    - name: marked gaseous distension of the stomach
      role: supporting
      means: A tube in the oesophagus inflates the stomach, though mask ventilation does so too.
      absence: Only capnography, not a film, can confirm that a tube is in the trachea.

misplaced feeding tube:
  urgency: urgent
  action: Give nothing through the feeding tube until its position is confirmed.
  course: acute
  synonyms: [malpositioned feeding tube, misplaced nasogastric tube, malpositioned nasogastric tube]
  sufficient: 1
  findings:
    - name: a feeding tube entering a bronchus
      role: decisive
      means: The tube is in the airway, and anything given through it would go into the lung.
      absence: Before feeding, trace the tube yourself; it must cross the carina in the midline and pass the diaphragm.
    - name: a feeding tube coiled in the esophagus
      role: decisive
      means: A coiled tube has not reached the stomach, so feed could be aspirated.
      absence: A coil in the throat can lie above the edge of the film.
    - name: a feeding tube tip above the diaphragm
      role: supporting
      means: The tube ends short of the stomach and is not safe to use.
      absence: The tip must be clearly visible in the stomach before the tube is used.

pleural abnormality:
  action: Compare the pleura with earlier films, and ask about asbestos.
  course: chronic
  synonyms: [pleural thickening, pleural plaque, pleural scarring, fibrothorax]
  sufficient: 2
  findings:
    - name: a thickened pleural line along the chest wall
      concept: pleural-thickening
      role: decisive
      means: Scarred pleura forms a band between the lung and the ribs that does not move with posture.
      absence: Marked thickening is unlikely, though it shows only where the beam meets it edge-on.
    - name: calcified pleural plaques
      role: decisive
      means: Calcified plaques follow asbestos exposure, or old blood or pus in the pleural space.
      absence: Plaques without calcium are hard to see on a radiograph.
    - name: an apical pleural cap
      role: supporting
      means: A cap over the apex is usually old scarring; a thick cap on one side may be a tumour.
      absence: Pleural disease lower in the chest spares the apex.
    - name: a lobulated pleural mass
      role: supporting
      means: Lumpy pleura suggests metastases or mesothelioma.
      absence: Benign pleural disease is usually smooth.

pleural effusion:
  urgency: soon
  action: Confirm fluid with ultrasound before any drainage.
  course: subacute
  codes: {snomed: 60046008, radlex: RID34539}
  synonyms: [effusion, pleural fluid, hydrothorax, hemothorax]
  lookalikes: [pericardial effusion, joint effusion, knee effusion]
  caveats:
    ap: In a patient who is lying down, fluid spreads behind the lung and can be missed.
  sufficient: 2
  findings:
    - name: basal opacity with a meniscus
      concept: pleural-effusion
      role: decisive
      means: Free fluid sinks to the base and climbs the chest wall, which gives it a curved upper edge.
      absence: A sizeable free effusion is unlikely, though about 200 ml can hide on a frontal film.
    - name: blunting of the costophrenic angle
      role: supporting
      means: Fluid fills this low recess first, though old scarring blunts it too.
      absence: A sharp angle speaks against more than a little fluid in an upright patient.
    - name: an obscured hemidiaphragm
      role: supporting
      means: Fluid that lies on the diaphragm erases its outline.
      absence: A small effusion leaves the dome visible.
    - name: fluid in a fissure
      role: supporting
      means: Pleural fluid can track between the lobes.
      absence: Many effusions stay out of the fissures.

pleural thickening:
  action: Compare the pleura with earlier films, and ask about asbestos.
  course: chronic
  synonyms: [thickened pleura, pleural scarring, pleural plaque, apical capping]
  sufficient: 2
  findings:
    - name: a thickened pleural line along the chest wall
      concept: pleural-thickening
      role: decisive
      means: Scarred pleura forms a band between the lung and the ribs that does not move with posture.
      absence: Marked thickening is unlikely, though it shows only where the beam meets it edge-on.
    - name: an apical pleural cap
      role: supporting
      means: A cap over the apex is usually old scarring; a thick cap on one side may be a tumour.
      absence: Thickening lower in the chest spares the apex.
    - name: calcified pleural plaques
      role: supporting
      means: Calcified plaques follow asbestos exposure, or old blood or pus in the pleural space.
      absence: Thickened pleura often holds no calcium.
    - name: blunting of the costophrenic angle
      role: supporting
      means: Scarring after an effusion or empyema often seals this recess.
      absence: Plaques typically spare the angles.

pneumomediastinum:
  urgency: urgent
  action: Examine the patient now; after vomiting or injury, ask a surgeon and consider CT.
  course: acute
  synonyms: [mediastinal air, mediastinal gas, mediastinal emphysema]
  sufficient: 2
  findings:
    - name: streaks of gas in the mediastinum
      role: decisive
      means: Gas has escaped from the airways or the oesophagus; after vomiting or trauma, think of a rupture.
      absence: A small leak may show only on CT.
    - name: a lucent line along the heart border
      role: supporting
      means: Gas lifts the pleura away from the heart and outlines it.
      absence: Gas may stay higher up, around the great vessels.
    - name: a continuous diaphragm sign
      role: supporting
      means: Gas beneath the heart reveals the middle of the diaphragm, which is normally hidden.
      absence: This sign is uncommon even when gas is there.
    - name: gas in the soft tissues of the neck
      role: supporting
      means: Mediastinal gas tracks upwards along the tissue planes of the neck.
      absence: Early on, the gas has not yet reached the neck.

pneumonia:
  urgency: soon
  action: Assess for pneumonia and its severity, and treat by local guidelines if it fits.
  course: acute
  codes: {snomed: 233604007, radlex: RID5350}
  synonyms: [bronchopneumonia, lung infection, chest infection]
  symptoms: [fever, febrile, pyrexia, productive cough, purulent sputum]
  labs:
    - {names: [CRP, C-reactive protein], above: 50, unit: mg/L}
    - {names: [procalcitonin, PCT], above: 0.25, unit: ng/mL}
  implies: [lung opacity]
  sufficient: 2
  findings:
    - name: focal airspace opacity
      concept: pneumonia
      role: decisive
      means: Infected alveoli fill with pus; together with fever or cough, this is the picture of pneumonia.
      absence: Pneumonia is less likely, but the film can be clear early on, or in a dehydrated or neutropenic patient.
    - name: air bronchograms
      role: supporting
      means: Open bronchi within solid lung are typical of lobar infection.
      absence: Bronchopneumonia and viral infection often lack them.
    - name: patchy peribronchial opacities
      role: supporting
      means: Infection that spreads along the airways gives scattered patches.
      absence: Lobar pneumonia does not spread in this way.
    - name: a displaced fissure
      role: against
      means: A fissure drawn towards an opacity means lost volume, which favours collapse over infection.
      absence: Infected lung usually keeps its volume.

pneumoperitoneum:
  urgency: urgent
  action: Examine the abdomen now, and ask a surgeon.
  course: acute
  synonyms: [free air, free gas, free intraperitoneal air, subdiaphragmatic air]
  caveats:
    ap: Free gas rises under the diaphragm only after the patient has been upright for some minutes.
  sufficient: 1
  findings:
    - name: a crescent of free air under the diaphragm
      role: decisive
      means: Unless there was recent abdominal surgery, free gas means a perforated gut until shown otherwise.
      absence: A film misses some perforations, so peritonitis still calls for a surgeon or a CT.
    - name: gas outlining both sides of the bowel wall
      role: supporting
      means: The outer side of the bowel wall shows only when free gas surrounds it.
      absence: This sign needs a large amount of gas.
    - name: a loop of colon between the liver and the diaphragm
      role: against
      means: Gas crossed by bowel folds lies inside the colon and only mimics free air.
      absence: There is no interposed bowel to account for gas in this place.

pneumothorax:
  urgency: urgent
  action: Examine the patient now, and confirm a pneumothorax on the film or by ultrasound before any drain.
  course: acute
  codes: {snomed: 36118008, radlex: RID5352}
  synonyms: [pneumothoraces, hydropneumothorax, pleural air, PTX]
  caveats:
    ap: In a patient who is lying down, air gathers in front of the lung and may show no pleural line.
  sufficient: 2
  findings:
    - name: a visible visceral pleural line
      concept: pneumothorax
      role: decisive
      means: The lung's edge shows as a thin line only when air separates it from the chest wall.
      absence: This is the key sign, but a small pneumothorax, or one in a supine patient, may not show it.
    - name: a peripheral lucency without lung markings
      role: supporting
      means: Pleural air holds no vessels, so it looks darker and emptier than lung.
      absence: Vessels that reach the chest wall speak against a large pneumothorax.
    - name: a deep sulcus sign
      role: supporting
      means: In a supine patient, air gathers at the base and deepens the costophrenic angle.
      absence: This sign is expected only on supine films.
    - name: retraction of the lung towards the hilum
      role: supporting
      means: A lung that is no longer held to the chest wall shrinks towards its root.
      absence: A small pneumothorax leaves the lung nearly full.

pulmonary edema:
  urgency: urgent
  action: Check oxygen and fluid status now, and look for heart failure.
  course: acute
  codes: {snomed: 19242006, radlex: RID4866}
  synonyms: [edema]
  lookalikes:
    [leg edema, ankle edema, pedal edema, peripheral edema, pitting edema, extremity edema, tissue edema, cerebral edema]
  symptoms: [orthopnea, paroxysmal nocturnal dyspnea]
  labs:
    - {names: [BNP], above: 400, unit: pg/mL}
    - {names: [NT-proBNP, NTproBNP], above: 1800, unit: pg/mL}
  implies: [lung opacity]
  explains:
    infiltration: Fluid in the lung causes the same haze and the same thickening around the bronchi.
  caveats:
    ap: Lying down and a shallow breath both fill out the vessels, which can mimic congestion.
  sufficient: 2
  findings:
    - name: bilateral perihilar opacities
      concept: pulmonary-edema
      role: decisive
      means: Fluid that floods the alveoli spreads outwards from both hila.
      absence: Alveolar flooding is unlikely; earlier, interstitial edema is subtler.
    - name: Kerley B lines
      role: supporting
      means: Short lines at the lung's edge are septa swollen with fluid.
      absence: They are seen in only some patients with edema.
    - name: upper lobe vascular redistribution
      role: supporting
      means: Raised pulmonary venous pressure distends the upper vessels before fluid leaks out.
      absence: Edema from leaky capillaries occurs at normal venous pressure.
    - name: peribronchial cuffing
      role: supporting
      means: Fluid gathers in the loose tissue around the bronchi.
      absence: There is no sign of fluid around the airways.
    - name: hazy ground-glass opacity
      role: supporting
      means: Fluid that is starting to enter the alveoli veils the lung.
      absence: Mild congestion leaves the lung clear.

pulmonary fibrosis:
  action: Consider lung function tests and high-resolution CT.
  course: chronic
  codes: {snomed: 51615001}
  synonyms: [fibrosis, fibrotic, interstitial lung disease]
  lookalikes: [cystic fibrosis, liver fibrosis, hepatic fibrosis]
  sufficient: 2
  findings:
    - name: coarse reticular scarring of the lungs
      concept: pulmonary-fibrosis
      role: decisive
      means: Scar tissue draws coarse, irregular lines through the lung, and they do not clear.
      absence: Established fibrosis is unlikely; early disease needs CT.
    - name: honeycombing
      role: supporting
      means: Clustered small cysts are the end stage of lung scarring.
      absence: Honeycombing comes late, if at all.
    - name: reduced lung volumes
      role: supporting
      means: Scarred lungs are stiff and shrink, though a shallow breath looks similar.
      absence: Volumes stay normal in early fibrosis, or when there is emphysema as well.
    - name: upward retraction of a hilum
      role: supporting
      means: Scarring in an upper lobe pulls the hilum towards it.
      absence: Fibrosis at the bases does not lift the hila.

subcutaneous emphysema:
  urgency: soon
  action: Look for the air leak, such as a pneumothorax or a displaced drain.
  course: acute
  synonyms: [subcutaneous air, subcutaneous gas, surgical emphysema]
  sufficient: 1
  findings:
    - name: streaks of gas in the chest wall
      role: decisive
      means: Gas has leaked into the soft tissues; look for its source, such as a pneumothorax.
      absence: The chest wall is the usual site, though its edges may lie outside the analysed region.
    - name: gas in the soft tissues of the neck
      role: supporting
      means: Gas spreads easily along the tissue planes into the neck.
      absence: Gas from a wound or a drain can stay close to it.
    - name: gas outlining the pectoral muscle fibers
      role: supporting
      means: Gas between the muscle fibres draws a fan across the lung.
      absence: This pattern needs a large leak.

support devices:
  action: Check the position of each tube and line on the film.
  course: subacute
  codes: {snomed: 49062001}
  synonyms: [catheter, pacemaker, endotracheal tube, nasogastric tube, feeding tube, chest tube, central line, PICC]
  sufficient: 1
  findings:
    - name: an endotracheal tube
      role: decisive
      means: The patient is intubated; in an adult the tip belongs about 5 cm above the carina.
      absence: The airway does not appear to be intubated.
    - name: a central venous catheter
      role: decisive
      means: A line runs towards the heart; its tip usually belongs in the superior vena cava.
      absence: Fine catheters can be hard to see over the mediastinum.
    - name: a nasogastric tube
      role: decisive
      means: A tube runs down the midline; its tip must be seen in the stomach before it is used.
      absence: A fine feeding tube can be lost against the spine.
    - name: a cardiac pacemaker
      role: decisive
      means: A generator in the chest wall sends leads into the heart.
      absence: These devices are dense and rarely missed.
    - name: a chest drain
      role: decisive
      means: A tube is draining the pleural space; all of its side holes belong inside the chest.
      absence: A small drain at the base may lie outside the analysed region.

tension pneumothorax:
  urgency: urgent
  action: "Examine the patient now: tension is a clinical diagnosis, and cannot wait for imaging."
  course: acute
  implies: [pneumothorax]
  sufficient: 2
  findings:
    - name: a large pneumothorax pushing the mediastinum away
      role: decisive
      means: Pleural air under pressure displaces the heart and can stop the circulation within minutes.
      absence: Tension is a clinical diagnosis; treat an unstable patient without waiting for a film.
    - name: a depressed hemidiaphragm under a lucent hemithorax
      role: supporting
      means: Rising pleural pressure pushes the dome down.
      absence: The diaphragm may not yet have moved in early tension.
    - name: retraction of the lung towards the hilum
      role: supporting
      means: Air that keeps entering the pleural space squeezes the lung against its root.
      absence: A stiff or tethered lung can stay partly inflated under tension.

thoracic aortic injury or dissection:
  urgency: urgent
  action: If the story fits, get CT angiography now, and ask a surgeon.
  course: acute
  synonyms: [aortic dissection, aortic injury, aortic rupture, aortic transection]
  symptoms: [tearing chest pain, ripping chest pain]
  caveats:
    ap: A bedside AP view widens a normal mediastinum.
    child: The thymus normally widens a young child's mediastinum.
  sufficient: 2
  findings:
    - name: widening of the upper mediastinum
      role: decisive
      means: After trauma or with sudden chest pain, this may be blood or a dilated aorta, and calls for CT angiography.
      absence: Many dissections leave the film normal, so clinical suspicion still calls for CT angiography.
    - name: an indistinct aortic knob
      role: supporting
      means: Blood around the arch blurs its outline.
      absence: A tear that is held within the wall leaves the outline sharp.
    - name: deviation of the trachea to the right
      role: supporting
      means: A haematoma or a swollen arch pushes the trachea aside.
      absence: Only a large haematoma moves the trachea.
    - name: a left apical pleural cap
      role: supporting
      means: Blood can track from the mediastinum over the top of the left lung.
      absence: This sign is seen in only a minority of injuries.

tortuous aorta:
  action: Check the blood pressure, and compare with earlier films.
  course: chronic
  synonyms: [aorta tortuous, aortic tortuosity, unfolded aorta, ectatic aorta]
  sufficient: 2
  findings:
    - name: a winding descending aorta
      role: decisive
      means: An aorta that has lengthened with age or hypertension bows away from the spine.
      absence: A straight course beside the spine speaks against tortuosity.
    - name: a prominent aortic knob
      role: supporting
      means: The arch swings wider as the aorta unfolds.
      absence: The descending part can wind while the arch stays normal.
    - name: a convex ascending aorta
      role: supporting
      means: An elongated ascending aorta bulges along the right side of the mediastinum.
      absence: Mild unfolding stays within the mediastinal outline.

tuberculosis:
  urgency: soon
  codes: {snomed: "154283005"}
  action: Test the sputum, with a rapid molecular test if there is one. A film cannot confirm tuberculosis.
  course: chronic
  synonyms: [TB, tuberculous]
  symptoms: [night sweats, hemoptysis]
  caveats:
    child: In children, tuberculosis often shows only as enlarged lymph nodes.
  sufficient: 2
  findings:
    - name: an upper lobe cavity
      role: decisive
      means: A cavity here suggests active, infectious tuberculosis; isolate the patient and test the sputum.
      absence: Cavities are often missing in early disease and in people with HIV.
    - name: diffuse miliary nodules
      concept: lung-nodule
      role: decisive
      means: Countless tiny nodules suggest infection that has spread through the blood.
      absence: Miliary disease can take weeks to become visible.
    - name: patchy upper lobe opacities
      concept: lung-infiltrate
      where: {zone: upper}
      role: supporting
      means: Reactivated tuberculosis favours the apical and posterior parts of the upper lobes.
      absence: Primary infection can affect any lobe.
    - name: unilateral hilar enlargement
      role: supporting
      means: Swollen nodes at one hilum are typical of primary infection.
      absence: Reactivation in adults seldom enlarges the nodes.
    - name: upward retraction of a hilum
      concept: pulmonary-fibrosis
      where: {zone: upper}
      role: supporting
      means: Upper lobe scarring suggests earlier infection; a film cannot tell whether it is still active.
      absence: A first infection has not yet left scars.
    - name: upper lobe consolidation
      concept: consolidation
      where: {zone: upper}
      role: supporting
      positive: There is upper lobe consolidation indicating tuberculosis.
      negative: There is no upper lobe consolidation indicating tuberculosis.
      means: Active infection fills the air spaces, most often of the upper lobes.
      absence: Early disease may be only patchy.
    - name: upper lobe nodules
      concept: lung-nodule
      where: {zone: upper}
      role: supporting
      positive: There are upper lobe nodules indicating tuberculosis.
      negative: There are no upper lobe nodules indicating tuberculosis.
      means: Spread along the airways leaves small nodules near the first focus.
      absence: Disease that has not spread leaves none.
    - name: apical pleural thickening
      concept: pleural-thickening
      where: {zone: upper}
      role: supporting
      positive: There is apical pleural thickening indicating tuberculosis.
      negative: There is no apical pleural thickening indicating tuberculosis.
      means: The pleura thickens over a diseased apex.
      absence: Recent disease has not yet reached the pleura.
    - name: a pleural effusion
      concept: pleural-effusion
      where: {zone: lower}
      role: supporting
      positive: There is a pleural effusion indicating tuberculosis.
      negative: There is no pleural effusion indicating tuberculosis.
      means: An effusion on one side can be the only sign of primary infection.
      absence: Most cases have no effusion.
