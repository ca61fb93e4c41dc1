/** The reason of a warning for which a new source is refused. One that an audit holds already must still open. */
export const UNSURE_OUTCOMES = 'outcomes that may be misread';
