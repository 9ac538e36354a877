export default function analyse() {
  for (;;);
}
