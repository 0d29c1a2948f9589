/**
 * Failures that belong to no test are listed among the tests, so that a user can see and waive them.
 * The reporters in `sandbox/runtime` spell these names too.
 */
const NOT_LOADED = '(loading the file)';
const STAND_IN = /\((loading the file|set-up or tear-down)\)( #\d+)?$/;

export const idOfLoading = (path: string): string => `${path} > ${NOT_LOADED}`;

/** Such a failure goes away when it is mended, and may have kept the file's real tests from running. */
export const isStandIn = (id: string): boolean => STAND_IN.test(id);
