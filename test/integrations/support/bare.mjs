/** The least that an adapter can be. */
export default { kind: 'bare', check: async () => 'It has nothing to reach.' };
