import { buildTestImage, engineAnswers } from './docker.js';

/** Once, before the workers start: two that each made the image would move its tag under each other. */
export function mochaGlobalSetup(): void {
  if (engineAnswers()) buildTestImage();
}
