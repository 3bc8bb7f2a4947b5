format: 1
name: emergency
description: What a doctor alone at night must not miss.
author: Model-written from textbook radiology; not clinically reviewed.
llm: HuggingFaceTB/SmolLM2-1.7B-Instruct
guidelines_digest: 073d8fdb6a1e97539245681336d95d41af2fcf21a0e77b383a9c9420ae9f3d03
diseases:
- name: Tension Pneumothorax
  term: tension pneumothorax
  urgency: urgent
  action: 'Examine the patient now: tension is a clinical diagnosis, and cannot wait for imaging.'
  implies:
  - Pneumothorax
  course: acute
  findings:
  - name: a large pneumothorax pushing the mediastinum away
    role: decisive
    positive: There is a large pneumothorax pushing the mediastinum away indicating tension pneumothorax.
    negative: There is no large pneumothorax pushing the mediastinum away indicating tension pneumothorax.
    means: Pleural air under pressure displaces the heart and can stop the circulation within minutes.
    absence: Tension is a clinical diagnosis; treat an unstable patient without waiting for a film.
    written_by_llm:
    - positive
    - negative
  - name: a depressed hemidiaphragm under a lucent hemithorax
    role: supporting
    positive: There is a depressed hemidiaphragm under a lucent hemithorax indicating tension pneumothorax.
    negative: There is no depressed hemidiaphragm under a lucent hemithorax indicating tension pneumothorax.
    means: Rising pleural pressure pushes the dome down.
    absence: The diaphragm may not yet have moved in early tension.
    written_by_llm:
    - positive
    - negative
  - name: retraction of the lung towards the hilum
    role: supporting
    positive: There is retraction of the lung towards the hilum.
    negative: There is no retraction of the lung towards the hilum.
    means: Air that keeps entering the pleural space squeezes the lung against its root.
    absence: A stiff or tethered lung can stay partly inflated under tension.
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
    positive: There is retraction of the lung towards the hilum.
    negative: There is no retraction of the lung towards the hilum.
    means: A lung that is no longer held to the chest wall shrinks towards its root.
    absence: A small pneumothorax leaves the lung nearly full.
    written_by_llm:
    - positive
    - negative
  sufficient: 2
- name: Pneumoperitoneum
  term: pneumoperitoneum
  urgency: urgent
  action: Examine the abdomen now, and ask a surgeon.
  caveats:
    ap: Free gas rises under the diaphragm only after the patient has been upright for some minutes.
  course: acute
  synonyms:
  - free air
  - free gas
  - free intraperitoneal air
  - subdiaphragmatic air
  findings:
  - name: a crescent of free air under the diaphragm
    role: decisive
    positive: There is a crescent of free air under the diaphragm indicating pneumoperitoneum.
    negative: There is no crescent of free air under the diaphragm indicating pneumoperitoneum.
    means: Unless there was recent abdominal surgery, free gas means a perforated gut until shown otherwise.
    absence: A film misses some perforations, so peritonitis still calls for a surgeon or a CT.
    written_by_llm:
    - positive
    - negative
  - name: gas outlining both sides of the bowel wall
    role: supporting
    positive: There is gas outlining both sides of the bowel wall indicating pneumoperitoneum.
    negative: There is no gas outlining both sides of the bowel wall indicating pneumoperitoneum.
    means: The outer side of the bowel wall shows only when free gas surrounds it.
    absence: This sign needs a large amount of gas.
    written_by_llm:
    - positive
    - negative
  - name: a loop of colon between the liver and the diaphragm
    role: against
    positive: There is a loop of colon between the liver and the diaphragm.
    negative: There is no loop of colon between the liver and the diaphragm.
    means: Gas crossed by bowel folds lies inside the colon and only mimics free air.
    absence: There is no interposed bowel to account for gas in this place.
    written_by_llm:
    - positive
    - negative
  sufficient: 1
- name: Misplaced Endotracheal Tube
  term: misplaced endotracheal tube
  urgency: urgent
  action: Check the airway tube now, by capnography, its depth and both breath sounds.
  caveats:
    child: A child's trachea is short, so the distances that hold for adults do not apply.
  course: acute
  synonyms:
  - mainstem intubation
  - endobronchial intubation
  - malpositioned endotracheal tube
  findings:
  - name: an endotracheal tube tip in a main bronchus
    role: decisive
    positive: There is an endotracheal tube tip in a main bronchus indicating misplaced endotracheal tube.
    negative: There is no endotracheal tube tip in a main bronchus indicating misplaced endotracheal tube.
    means: A tube past the carina ventilates one lung only and needs to be drawn back.
    absence: Check the tip yourself; in an adult it belongs about 5 cm above the carina.
    written_by_llm:
    - positive
    - negative
  - name: an endotracheal tube tip above the clavicles
    role: decisive
    positive: There is an endotracheal tube tip above the clavicles indicating misplaced endotracheal tube.
    negative: There is no endotracheal tube tip above the clavicles indicating misplaced endotracheal tube.
    means: A tube this high can slip out or injure the vocal cords.
    absence: The tip moves with the neck, so look again after the patient is moved.
    written_by_llm:
    - positive
    - negative
  - name: collapse of the left lung
    role: supporting
    positive: There is collapse of the left lung indicating misplaced endotracheal tube.
    negative: There is no collapse of the left lung indicating misplaced endotracheal tube.
    means: The left lung empties when a tube in the right bronchus bypasses it.
    absence: Collapse takes time to develop after a tube slips.
    written_by_llm:
    - positive
    - negative
  - name: marked gaseous distension of the stomach
    role: supporting
    positive: There is marked gaseous distension of the stomach indicating misplaced endotracheal tube.
    negative: There is no marked gaseous distension of the stomach indicating misplaced endotracheal tube.
    means: A tube in the oesophagus inflates the stomach, though mask ventilation does so too.
    absence: Only capnography, not a film, can confirm that a tube is in the trachea.
    written_by_llm:
    - positive
    - negative
  sufficient: 2
- name: Misplaced Feeding Tube
  term: misplaced feeding tube
  urgency: urgent
  action: Give nothing through the feeding tube until its position is confirmed.
  course: acute
  synonyms:
  - malpositioned feeding tube
  - misplaced nasogastric tube
  - malpositioned nasogastric tube
  findings:
  - name: a feeding tube entering a bronchus
    role: decisive
    positive: There is a feeding tube entering a bronchus indicating misplaced feeding tube.
    negative: There is no feeding tube entering a bronchus indicating misplaced feeding tube.
    means: The tube is in the airway, and anything given through it would go into the lung.
    absence: Before feeding, trace the tube yourself; it must cross the carina in the midline and pass the diaphragm.
    written_by_llm:
    - positive
    - negative
  - name: a feeding tube coiled in the esophagus
    role: decisive
    positive: There is a feeding tube coiled in the esophagus indicating misplaced feeding tube.
    negative: There is no feeding tube coiled in the esophagus indicating misplaced feeding tube.
    means: A coiled tube has not reached the stomach, so feed could be aspirated.
    absence: A coil in the throat can lie above the edge of the film.
    written_by_llm:
    - positive
    - negative
  - name: a feeding tube tip above the diaphragm
    role: supporting
    positive: There is a feeding tube tip above the diaphragm indicating misplaced feeding tube.
    negative: There is no feeding tube tip above the diaphragm indicating misplaced feeding tube.
    means: The tube ends short of the stomach and is not safe to use.
    absence: The tip must be clearly visible in the stomach before the tube is used.
    written_by_llm:
    - positive
    - negative
  sufficient: 1
- name: Aortic Injury or Dissection
  term: thoracic aortic injury or dissection
  urgency: urgent
  action: If the story fits, get CT angiography now, and ask a surgeon.
  caveats:
    ap: A bedside AP view widens a normal mediastinum.
    child: The thymus normally widens a young child's mediastinum.
  course: acute
  synonyms:
  - aortic dissection
  - aortic injury
  - aortic rupture
  - aortic transection
  symptoms:
  - tearing chest pain
  - ripping chest pain
  findings:
  - name: widening of the upper mediastinum
    role: decisive
    positive: There is a widening of the upper mediastinum indicating thoracic aortic injury or dissection.
    negative: There is no widening of the upper mediastinum indicating thoracic aortic injury or dissection.
    means: After trauma or with sudden chest pain, this may be blood or a dilated aorta, and calls for CT angiography.
    absence: Many dissections leave the film normal, so clinical suspicion still calls for CT angiography.
    written_by_llm:
    - positive
    - negative
  - name: an indistinct aortic knob
    role: supporting
    positive: There is an indistinct aortic knob indicating thoracic aortic injury or dissection.
    negative: There is no indistinct aortic knob indicating thoracic aortic injury or dissection.
    means: Blood around the arch blurs its outline.
    absence: A tear that is held within the wall leaves the outline sharp.
    written_by_llm:
    - positive
    - negative
  - name: deviation of the trachea to the right
    role: supporting
    positive: There is deviation of the trachea to the right indicating thoracic aortic injury or dissection.
    negative: There is no deviation of the trachea to the right indicating thoracic aortic injury or dissection.
    means: A haematoma or a swollen arch pushes the trachea aside.
    absence: Only a large haematoma moves the trachea.
    written_by_llm:
    - positive
    - negative
  - name: a left apical pleural cap
    role: supporting
    positive: There is a left apical pleural cap indicating thoracic aortic injury or dissection.
    negative: There is no left apical pleural cap indicating thoracic aortic injury or dissection.
    means: Blood can track from the mediastinum over the top of the left lung.
    absence: This sign is seen in only a minority of injuries.
    written_by_llm:
    - positive
    - negative
  sufficient: 2
- name: Pneumomediastinum
  term: pneumomediastinum
  urgency: urgent
  action: Examine the patient now; after vomiting or injury, ask a surgeon and consider CT.
  course: acute
  synonyms:
  - mediastinal air
  - mediastinal gas
  - mediastinal emphysema
  findings:
  - name: streaks of gas in the mediastinum
    role: decisive
    positive: There are streaks of gas in the mediastinum indicating pneumomediastinum.
    negative: There are no streaks of gas in the mediastinum indicating pneumomediastinum.
    means: Gas has escaped from the airways or the oesophagus; after vomiting or trauma, think of a rupture.
    absence: A small leak may show only on CT.
    written_by_llm:
    - positive
    - negative
  - name: a lucent line along the heart border
    role: supporting
    positive: There is a lucent line along the heart border indicating pneumomediastinum.
    negative: There is no lucent line along the heart border indicating pneumomediastinum.
    means: Gas lifts the pleura away from the heart and outlines it.
    absence: Gas may stay higher up, around the great vessels.
    written_by_llm:
    - positive
    - negative
  - name: a continuous diaphragm sign
    role: supporting
    positive: There is a continuous diaphragm sign indicating pneumomediastinum.
    negative: There is no continuous diaphragm sign indicating pneumomediastinum.
    means: Gas beneath the heart reveals the middle of the diaphragm, which is normally hidden.
    absence: This sign is uncommon even when gas is there.
    written_by_llm:
    - positive
    - negative
  - name: gas in the soft tissues of the neck
    role: supporting
    positive: There is gas in the soft tissues of the neck indicating pneumomediastinum.
    negative: There is no gas in the soft tissues of the neck indicating pneumomediastinum.
    means: Mediastinal gas tracks upwards along the tissue planes of the neck.
    absence: Early on, the gas has not yet reached the neck.
    written_by_llm:
    - positive
    - negative
  sufficient: 2
- name: Pulmonary Edema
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
    positive: There is peribronchial cuffing indicating pulmonary edema.
    negative: There is no peribronchial cuffing indicating pulmonary edema.
    means: Fluid gathers in the loose tissue around the bronchi.
    absence: There is no sign of fluid around the airways.
    written_by_llm:
    - positive
    - negative
  - name: hazy ground-glass opacity
    role: supporting
    positive: There is a hazy ground-glass opacity indicating pulmonary edema.
    negative: There is no hazy ground-glass opacity indicating pulmonary edema.
    means: Fluid that is starting to enter the alveoli veils the lung.
    absence: Mild congestion leaves the lung clear.
    written_by_llm:
    - positive
    - negative
  sufficient: 2
- name: Tuberculosis
  term: tuberculosis
  urgency: soon
  action: Test the sputum, with a rapid molecular test if there is one. A film cannot confirm tuberculosis.
  codes:
    snomed: '154283005'
  caveats:
    child: In children, tuberculosis often shows only as enlarged lymph nodes.
  course: chronic
  synonyms:
  - TB
  - tuberculous
  symptoms:
  - night sweats
  - hemoptysis
  findings:
  - name: an upper lobe cavity
    role: decisive
    positive: There is an upper lobe cavity indicating tuberculosis.
    negative: There is no upper lobe cavity indicating tuberculosis.
    means: A cavity here suggests active, infectious tuberculosis; isolate the patient and test the sputum.
    absence: Cavities are often missing in early disease and in people with HIV.
    written_by_llm:
    - positive
    - negative
  - name: diffuse miliary nodules
    role: decisive
    concept: lung-nodule
    positive: There are diffuse miliary nodules indicating tuberculosis.
    negative: There are no diffuse miliary nodules indicating tuberculosis.
    means: Countless tiny nodules suggest infection that has spread through the blood.
    absence: Miliary disease can take weeks to become visible.
    written_by_llm:
    - positive
    - negative
  - name: patchy upper lobe opacities
    role: supporting
    concept: lung-infiltrate
    where:
      zone: upper
    positive: There are patchy upper lobe opacities indicating tuberculosis.
    negative: There are no patchy upper lobe opacities indicating tuberculosis.
    means: Reactivated tuberculosis favours the apical and posterior parts of the upper lobes.
    absence: Primary infection can affect any lobe.
    written_by_llm:
    - positive
    - negative
  - name: unilateral hilar enlargement
    role: supporting
    positive: There is unilateral hilar enlargement indicating tuberculosis.
    negative: There is no unilateral hilar enlargement indicating tuberculosis.
    means: Swollen nodes at one hilum are typical of primary infection.
    absence: Reactivation in adults seldom enlarges the nodes.
    written_by_llm:
    - positive
    - negative
  - name: upward retraction of a hilum
    role: supporting
    concept: pulmonary-fibrosis
    where:
      zone: upper
    positive: There is upward retraction of the hilum indicating tuberculosis.
    negative: There is no upward retraction of the hilum indicating tuberculosis.
    means: Upper lobe scarring suggests earlier infection; a film cannot tell whether it is still active.
    absence: A first infection has not yet left scars.
    written_by_llm:
    - positive
    - negative
  - name: upper lobe consolidation
    role: supporting
    concept: consolidation
    where:
      zone: upper
    positive: There is upper lobe consolidation indicating tuberculosis.
    negative: There is no upper lobe consolidation indicating tuberculosis.
    means: Active infection fills the air spaces, most often of the upper lobes.
    absence: Early disease may be only patchy.
  - name: upper lobe nodules
    role: supporting
    concept: lung-nodule
    where:
      zone: upper
    positive: There are upper lobe nodules indicating tuberculosis.
    negative: There are no upper lobe nodules indicating tuberculosis.
    means: Spread along the airways leaves small nodules near the first focus.
    absence: Disease that has not spread leaves none.
  - name: apical pleural thickening
    role: supporting
    concept: pleural-thickening
    where:
      zone: upper
    positive: There is apical pleural thickening indicating tuberculosis.
    negative: There is no apical pleural thickening indicating tuberculosis.
    means: The pleura thickens over a diseased apex.
    absence: Recent disease has not yet reached the pleura.
  - name: a pleural effusion
    role: supporting
    concept: pleural-effusion
    where:
      zone: lower
    positive: There is a pleural effusion indicating tuberculosis.
    negative: There is no pleural effusion indicating tuberculosis.
    means: An effusion on one side can be the only sign of primary infection.
    absence: Most cases have no effusion.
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
    positive: There are air bronchograms indicating pneumonia.
    negative: There are no air bronchograms indicating pneumonia.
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
