/** Every ceiling in the product. Each is well above real use; past one comes a refusal that names it. */
export const limits = {
  /** Participants in a room. Each is sent every other's slow stream. */
  peers: 128,
  /** Peers that one remembers, with those who have gone. */
  knownPeers: 512,
  /** What a room's hosts have decided, over its whole life. Each takes some milliseconds to check on joining. */
  decisions: 2_000,
  /** One decision. Sealed twice, it fits a frame to the signalling server. */
  decisionBytes: 28 * 1024,
  /** People whom locking a room keeps as members, the latest first. */
  membersPerLock: 500,
  /** The visits whose work a removal keeps, the latest first. */
  logsPerCut: 400,
  /** Earlier states that a host keeps of one room. */
  snapshots: 30,
  /** All of them together. */
  snapshotBytes: 64 * 1024 * 1024,
  /** A file with a person's key. */
  keyFileBytes: 4 * 1024,
  /** One participant's links to others, where the server forwards. Each costs an upload at the full rate. */
  links: 12,
  /** Peers that one says that it hears. With its name, the list fits one datagram. */
  heardPeers: 96,
  /** Parts taken from stacks in one room. The gazebo needs about a hundred. */
  parts: 20_000,
  /** Entities in one room's scene graph. */
  entities: 20_000,
  /** Properties on one entity. */
  properties: 256,
  /** Characters in a property's key, or in a message's type. */
  keyLength: 200,
  /** A property's value or a message's data, as JSON. */
  jsonBytes: 64 * 1024,
  /** Messages and transient entities on their way to one participant. */
  messageBacklogBytes: 4 * 1024 * 1024,
  /** How old a tracked pose may be, or how far ahead. */
  poseAgeMs: 1_000,
  /** Characters in a participant's name. */
  nameLength: 40,
  /** Characters in a line of chat. In any script it fits one datagram. */
  chatLength: 200,
  /** Lines of chat and marks from one participant. */
  remarksPerMinute: 120,
  /** Bots that one page runs. Each costs it as much as a participant, but for the drawing. */
  helpers: 3,
  /** Fits one packet on any path, so a datagram is never fragmented. */
  datagramBytes: 1_100,
  /** From one link. A peer sends under a hundred of its own, and may relay for others. */
  datagramsPerSecond: 2_000,
  /** The shared document, and so a room file and the largest reliable message. */
  roomBytes: 32 * 1024 * 1024,
  /** A recording, which is read whole. Three people fill it in some hours. */
  recordingBytes: 128 * 1024 * 1024,
  /** Reliable messages from one link. A whole room sent at once is two thousand chunks. */
  messagesPerSecond: 10_000,
  /** One frame to or from the signalling server. An offer takes about one kilobyte. */
  signalBytes: 64 * 1024,
  /** From one socket to the signalling server. Joining a full room takes about a thousand, over some seconds. */
  signalsPerSecond: 2_000,
  /** Signalling sockets on one server. Each participant has one. */
  serverSockets: 5_000,
  /** From one address. A school behind one router may fill a few rooms. */
  socketsPerAddress: 512,
  /** Rooms that one address is in at once. */
  roomsPerAddress: 64,
  /** Forwarded from one socket, small frames counting as 256 bytes. Poses to a full room take about half. */
  forwardBytesPerSecond: 2 * 1024 * 1024,
  /** From one socket to all of its room. A slow stream takes about a fiftieth, and the rest is for records. */
  broadcastBytesPerSecond: 64 * 1024,
  /** An update that is sent to all of a large room at once. A larger one goes from link to link. */
  broadcastUpdateBytes: 8 * 1024,
  /** Waiting to leave the server on one socket, before droppable frames are dropped: they would arrive stale. */
  droppableBacklogBytes: 32 * 1024,
  /** Waiting to go out on one socket. Each sender keeps within a window, and a full room's windows come to this. */
  socketBacklogBytes: 8 * 1024 * 1024,
  /** Frames and commands that wait for Redis to answer. A busy server sends this many in about a second. */
  redisBacklog: 20_000,
  /** STUN requests answered for one address. Joining a full room takes about five hundred, over some seconds. */
  stunRequestsPerSecond: 1_000,
  /** STUN addresses that a server may name, and as many for TURN. Each one slows the opening of every link. */
  iceUrls: 8,
  /** Rooms that one signalling socket may listen to. Ours listen to one. */
  topicsPerSocket: 100,
  /** Characters in the name that a room has on the signalling server. Ours have 32. */
  topicLength: 256,
  /** The latest time that a record or a file can set the room clock to: ten years. */
  roomMs: 315_360_000_000,
  /** The highest epoch that a record gives as a number. Each grab adds one. */
  turns: 1_000_000_000_000,
  /** How far from the origin anything may be. */
  coordinateMetres: 10_000,
  /** Places in a scene's plan, after repetition. */
  places: 5_000,
  /** Shapes, fastening points and needs in a scene, after repetition. */
  pieces: 100_000,
  /** A scene file, without its models. The gazebo's is 6 kB. */
  sceneBytes: 1024 * 1024,
  /** A description, an instruction or a warning in a scene. It must fit a headset's caption. */
  instructionLength: 400,
  /** Models and pictures in a scene. Each model costs a draw call for each of its materials. */
  models: 256,
  /** A model's file, with those that it names, and again what they hold once it is decoded. */
  modelFileBytes: 128 * 1024 * 1024,
  /** Objects in a glTF file's JSON. Each takes a kilobyte or two of memory. There may be ten times as many values. */
  modelObjects: 100_000,
  /** The longer side of a texture or a picture. A larger one is reduced. */
  texturePixels: 2_048,
  /** All of a scene's models. They are kept in the room's file, and every joiner fetches them from a peer. */
  modelBytes: 16 * 1024 * 1024,
  /** Pieces of a model, of a kilobyte each, in one request. They come in a burst, and a link holds only a few datagrams. */
  piecesPerRequest: 8,
  /** Pieces that one peer gives to all who ask, in each 16 ms: about 7 Mbit/s. The rest are asked for again. */
  piecesPerFrame: 12,
  /** In an assembly that a lesson is drafted from. Each is held in memory, for every copy of its part. */
  assemblyTriangles: 3_000_000,
  /** In one model's file. One with more is simplified. */
  modelTriangles: 200_000,
  /** Grips on one entity, or one kind of part. */
  grips: 4,
  /** Loose things on a stretcher. Their state and its own fit one datagram. */
  load: 5,
  /** Lists and objects inside each other, in a file that people write. A scene needs six. */
  nesting: 32,
  /** In one experiment. Each has a room of their own with the experimenter. */
  participants: 120,
  /** An experiment's runs, its questions, and a question's choices. */
  experimentItems: 40,
  /** One group of an experiment. Each has a direct link, and a voice, with every other. */
  groupMembers: 12,
  /** Points on a question's scale. */
  scalePoints: 11,
  /** Files in a dropped folder, which by mistake may be a whole disk. */
  droppedFiles: 1_000,
  /** Characters in an experiment's consent text, and in an answer. */
  consentLength: 8_000,
  /** All that one participant sends to an experimenter's folder. */
  participantBytes: 1024 * 1024 * 1024,
  /** Trials in one study. Their results are all held in memory. */
  trials: 5_000,
  /** Characters in the name of a kind, a place or a declared entity. */
  idLength: 64,
} as const;
