/** Made by tools/world.js. The keys are ISO 3166 codes. */
declare module "world-map" {
  const world: { width: number; height: number; outlines: Record<string, string>; dots: Record<string, [number, number]> };
  export default world;
}
