export interface Manner {
  /** It helps with the parts that others take, starts none, and keeps hold so that they can fasten. */
  follows?: boolean;
  /** It stays where it finished. Otherwise it steps clear of the others, which a trial would measure as work. */
  staysPut?: boolean;
}
