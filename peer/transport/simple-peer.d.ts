// The bare import needs Node's globals, so it fails in a browser. y-webrtc imports this same file.
declare module "simple-peer/simplepeer.min.js" {
  import SimplePeer from "simple-peer";
  export default SimplePeer;
}
