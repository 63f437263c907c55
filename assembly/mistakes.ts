/** The refusals that show a fault in the procedure. The rest, such as a hand that is full, are slips of the controls. */
export const isMistake = (refusal: string): boolean =>
  /wrong way round|^(fix|drill|put) .* first$|^this takes|^change to|needs no hole/.test(refusal);
