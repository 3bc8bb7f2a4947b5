format: 1
name: tb
description: Screening for tuberculosis where there is no radiologist. It accepts many false alarms, to miss few cases.
author: Model-written from textbook radiology; not clinically reviewed.
llm: HuggingFaceTB/SmolLM2-1.7B-Instruct
guidelines_digest: 6408576c3886d92fdf60b2f4d5b4c11992794fccbf391561e6ce8a00ec4407cd
diseases:
- name: Tuberculosis
  term: tuberculosis
  urgency: soon
  action: Test the sputum, with a rapid molecular test if there is one. A film cannot confirm tuberculosis.
  false_alarms: 0.3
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
